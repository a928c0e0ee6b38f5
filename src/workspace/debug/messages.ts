// What Pawl reads of an adapter's messages. Adapters bend the protocol, so a field of the wrong type counts as absent.
import * as z from "zod/mini";
import { startOf } from "../../values/clip.ts";
import { isRecord } from "../../values/is-record.ts";

const text = z.catch(z.optional(z.string()), undefined);
const number = z.catch(z.optional(z.number()), undefined);
const flag = z.catch(z.optional(z.boolean()), undefined);
const anything = z.optional(z.unknown());
const list = <Item extends z.ZodMiniType>(item: Item) => z.catch(z.array(item), []);
const maybe = <Shape extends z.ZodMiniType>(shape: Shape) => z.catch(z.optional(shape), undefined);

const breakpoint = z.object({ id: number, verified: flag, line: number, message: text });

const SHAPES = {
  envelope: z.object({
    seq: number,
    type: text,
    command: text,
    arguments: anything,
    request_seq: number,
    success: flag,
    message: text,
    event: text,
    body: anything,
  }),
  failure: z.object({ error: maybe(z.object({ format: text, variables: maybe(z.record(z.string(), z.string())) })) }),
  filters: z.object({ exceptionBreakpointFilters: list(z.object({ filter: z.string() })) }),
  stopped: z.object({ reason: text, description: text, text, threadId: number, preserveFocusHint: flag }),
  continued: z.object({ threadId: number, allThreadsContinued: flag }),
  exited: z.object({ exitCode: number }),
  output: z.object({ category: text, output: text }),
  breakpoint: z.object({ breakpoint: maybe(breakpoint) }),
  setBreakpoints: z.object({ breakpoints: list(breakpoint) }),
  threads: z.object({ threads: list(z.object({ id: z.number(), name: text })) }),
  stackTrace: z.object({
    stackFrames: list(
      z.object({
        id: z.number(),
        name: text,
        line: number,
        source: maybe(z.object({ path: text, name: text })),
      }),
    ),
  }),
  scopes: z.object({ scopes: list(z.object({ name: text, presentationHint: text, variablesReference: z.number() })) }),
  variables: z.object({
    variables: list(z.object({ name: text, value: text, type: text, variablesReference: number })),
  }),
  evaluate: z.object({ result: text, type: text, variablesReference: number }),
  runInTerminal: z.object({
    args: list(z.string()),
    cwd: text,
    env: maybe(z.record(z.string(), z.nullable(z.string()))),
  }),
  startDebugging: z.object({ request: text, configuration: maybe(z.record(z.string(), z.unknown())) }),
  connect: z.object({ host: text, port: number }),
};

export type Shape<Name extends keyof typeof SHAPES> = z.infer<(typeof SHAPES)[Name]>;

/** Never throws. */
export function read<Name extends keyof typeof SHAPES>(name: Name, body: unknown): Shape<Name> {
  return SHAPES[name].parse(isRecord(body) ? body : {}) as Shape<Name>;
}

export function clip(whole: string, limit: number): string {
  if (whole.length <= limit) return whole;
  const kept = startOf(whole, limit);
  return `${kept}… [${whole.length - kept.length} more characters]`;
}
