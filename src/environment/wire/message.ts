import * as z from "zod/mini";

export const MIB = 1024 * 1024;
export const MAX_MESSAGE_BYTES = 64 * MIB;
/** The most that one block of a file, or one write to a process, may hold. */
export const MAX_BLOCK_BYTES = MIB;

const MAX_VALUES = 256 * 1024;

export const CODE = {
  invalidRequest: -32600,
  unknownMethod: -32601,
  invalidParams: -32602,
  failed: -32603,
  notFound: -32004,
  stillAttached: -32010,
} as const;

const id = z.union([z.int(), z.string().check(z.maxLength(256))]);
const failure = z.object({ code: z.number(), message: z.string(), data: z.optional(z.unknown()) });
const envelope = z.object({
  id: z.optional(id),
  method: z.optional(z.string()),
  params: z.optional(z.unknown()),
  result: z.optional(z.unknown()),
  error: z.optional(failure),
});

export type Message = z.infer<typeof envelope>;

/** An error as it crosses the wire. */
export class WireError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export const invalidRequest = (message: string): WireError => new WireError(CODE.invalidRequest, message);

/** Parsed, a message of tiny values takes many times its size. Marks inside strings are counted too. */
export function tooManyValues(text: string): boolean {
  if (text.length < 2 * MAX_VALUES) return false;
  const marks = /[,[{]/g;
  for (let seen = 0; marks.test(text); ) if (++seen > MAX_VALUES) return true;
  return false;
}

export function parseMessage(text: string): Message | undefined {
  try {
    return envelope.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** Where a value first departs from its schema. */
export function firstFault({ issues }: z.core.$ZodError): string {
  const [issue] = issues;
  const expected = issue && "expected" in issue ? `expected ${issue.expected}` : issue?.code.replaceAll("_", " ");
  return `${issue?.path.join(".").slice(0, 200) || "the value"}: ${issue?.code === "custom" ? issue.message : expected}`;
}

export const toBase64 = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64");

/** Padded base64, as bytes. Node's decoder passes over what it cannot read, which the length gives away. */
export const bytes = z.pipe(
  z.string(),
  z.transform((text, context): Uint8Array => {
    const decoded = Buffer.from(text, "base64");
    if (text.length % 4 !== 0 || decoded.length !== Buffer.byteLength(text, "base64")) {
      context.issues.push({ code: "custom", message: "expected base64", input: undefined });
    }
    return new Uint8Array(decoded.buffer, decoded.byteOffset, decoded.length);
  }),
);

/** What a process's event counts for in flow control, so that many small ones are bounded too. */
export const weightOf = (byteLength: number): number => byteLength + 256;
