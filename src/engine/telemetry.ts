import type { Attributes, Span } from "@opentelemetry/api";
import { type ExecutionState, statusOf } from "../journal/state.ts";

/** Where every copy of the API package keeps what an SDK has registered. Without an SDK, the package is never loaded. */
const REGISTRY = Symbol.for("opentelemetry.js.api.1");
/** `SpanStatusCode.ERROR` */
const ERROR = 2;

function isTracing(): boolean {
  return Reflect.get(globalThis, REGISTRY)?.trace !== undefined;
}

let api: typeof import("@opentelemetry/api") | undefined;

async function inSpan<T>(name: string, attributes: Attributes, work: (span: Span) => Promise<T>): Promise<T> {
  api ??= await import("@opentelemetry/api");
  return api.trace.getTracer("pawl").startActiveSpan(name, { attributes }, async (span) => {
    try {
      return await work(span);
    } catch (thrown) {
      fail(span, Object(thrown).code);
      throw thrown;
    } finally {
      span.end();
    }
  });
}

/** Only the code goes on a span: a message may quote arguments or results. */
function fail(span: Span, code: unknown): void {
  span.setAttribute("error.type", typeof code === "string" ? code : "_OTHER").setStatus({ code: ERROR });
}

/** One span for each stretch of an execution in one process. */
export function traceExecution(state: ExecutionState, work: () => Promise<void>): Promise<void> {
  if (!isTracing()) return work();
  return inSpan(state.ended ? "pawl rollback" : "pawl execution", { "pawl.execution.id": state.id }, async (span) => {
    await work();
    span.setAttribute("pawl.execution.status", statusOf(state));
    if (statusOf(state) === "error") fail(span, state.closing?.failure?.code);
  });
}

/** One span for each sending of a call. It is active while the tool runs. */
export function traceCall<T>(tool: string, callId: string, work: () => Promise<T>): Promise<T> {
  if (!api || !isTracing()) return work();
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool,
    "gen_ai.tool.call.id": callId,
  };
  return inSpan(`execute_tool ${tool}`, attributes, work);
}
