import * as z from "zod/mini";
import { messageOf, PawlError } from "../../errors.ts";
import { CODE, firstFault, WireError } from "../wire/message.ts";

export type Method = (params: unknown) => Promise<object>;

/** The methods for one kind of thing that a session holds. */
export interface Service {
  methods: Record<string, Method>;
  /** The connection has gone, though the session may be resumed. */
  detach?(): void;
  close(): Promise<void>;
}

/** How a service reaches the client, on whichever connection it has at the moment. */
export interface Client {
  /** Returns a promise if the connection is behind. Without a connection the message is dropped. */
  notify(method: string, params: object): Promise<void> | undefined;
  /** Whether it has asked for the extensions. */
  extended: boolean;
}

export const name = z.string().check(z.minLength(1), z.maxLength(256));
export const count = z.int().check(z.minimum(0));
export const flag = z.nullish(z.boolean());

/** A method whose params have this shape. One that returns nothing answers `{}`. */
export function method<Shape extends z.core.$ZodShape>(
  shape: Shape,
  run: (params: z.infer<z.ZodMiniObject<Shape>>) => unknown,
): Method {
  const schema = z.object(shape);
  return async (params) => {
    const parsed = schema.safeParse(params ?? {});
    if (!parsed.success) throw new WireError(CODE.invalidParams, `Invalid params: ${firstFault(parsed.error)}.`);
    return (await run(parsed.data)) ?? {};
  };
}

export function toFailure(thrown: unknown): { code: number; message: string; data?: unknown } {
  const message = messageOf(thrown).slice(0, 8192);
  if (thrown instanceof WireError) return { code: thrown.code, message, data: thrown.data };
  if (thrown instanceof PawlError) {
    const { code, hint } = thrown;
    const data = { kind: code === "spawn_not_found" ? "spawnNotFound" : undefined, pawl: { code, hint } };
    return { code: code === "not_found" ? CODE.notFound : CODE.failed, message, data };
  }
  const absent = thrown instanceof Error && "code" in thrown && thrown.code === "ENOENT";
  return { code: absent ? CODE.notFound : CODE.failed, message };
}
