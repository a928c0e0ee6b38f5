import type {
  CallDetail,
  Effect,
  Execution,
  ExecutionDetail,
  ExecutionSummary,
  PendingAction,
} from "../api/execution.ts";
import { type Call, callIdOf, type ExecutionState, pathOf, statusOf } from "../journal/state.ts";
import type { IndexEntry } from "../journal/store.ts";
import { decode } from "../values/codec.ts";
import { isToolCall, type ToolCall } from "./calls/admission.ts";

export function isoTime(at: number): string {
  return new Date(at).toISOString();
}

/** Leaves out the keys that hold undefined, so that a view equals its own JSON. */
export function compact<T extends object>(view: T): T {
  for (const key in view) if (view[key] === undefined && key !== "args") delete view[key];
  return view;
}

export function summaryOf(entry: IndexEntry): ExecutionSummary {
  const { id, description, status, principal } = entry;
  const [createdAt, updatedAt] = [isoTime(entry.createdAt), isoTime(entry.updatedAt)];
  return compact({ id, description, status, principal, createdAt, updatedAt });
}

export function executionOf(state: ExecutionState): Execution {
  const { id, start } = state;
  const closing = state.ended ? state.closing : undefined;
  return compact({
    id,
    description: start.description,
    status: statusOf(state),
    principal: start.principal,
    createdAt: isoTime(start.at),
    updatedAt: isoTime(state.lastAt),
    result: closing?.value === undefined ? null : (decode(closing.value) ?? null),
    logs: [...state.logs],
    warnings: [...state.warnings],
    error: closing?.failure && compact({ ...closing.failure }),
    pending: [...state.waiting]
      .filter(isToolCall)
      .sort((a, b) => a.seq - b.seq)
      .map(pendingOf),
    effects: state.calls.flatMap((call) => {
      const effect = effectOf(call);
      return effect ? [{ seq: call.seq, tool: pathOf(call), state: effect }] : [];
    }),
  });
}

export function detailOf(state: ExecutionState, orphaned: boolean): ExecutionDetail {
  const execution = executionOf(state);
  // With its owner gone, a write that was sent will never answer.
  for (const effect of orphaned ? execution.effects : []) if (effect.state === "running") effect.state = "unknown";
  return {
    ...execution,
    code: state.start.source,
    input: decode(state.start.value),
    calls: state.calls.filter(isToolCall).map((call) => callDetailOf(state, call)),
    orphaned,
  };
}

function pendingOf(call: ToolCall): PendingAction {
  const { seq, reason, request } = call;
  const kind = call.phase === "asked" ? "approval" : "unknown";
  return compact({ seq, kind, tool: pathOf(call), args: decode(request.value), reason, line: request.line });
}

export function effectOf(call: Call): Effect["state"] | undefined {
  if (!call.write) return undefined;
  const { settlement, phase } = call;
  if (settlement) return !settlement.failure || settlement.applied ? "applied" : "failed";
  if (phase === "ruled") return call.decisions.at(-1)?.verdict === "result" ? "applied" : "failed";
  if (phase === "started") return "running";
  return phase === "unknown" ? "unknown" : undefined;
}

function callStateOf(state: ExecutionState, call: Call): CallDetail["state"] {
  if (call.settlement) return call.settlement.failure ? "failed" : "succeeded";
  if (call.phase === "ruled") return effectOf(call) === "applied" ? "succeeded" : "failed";
  if (call.phase === "asked") return "waiting";
  if (call.phase === "unknown") return "unknown";
  if (call.phase === "started") return "running";
  return state.closing ? "abandoned" : "queued";
}

function callDetailOf(state: ExecutionState, call: ToolCall): CallDetail {
  const { seq, request, settlement, startedAt } = call;
  const value = call.phase === "ruled" ? call.decisions.at(-1)?.value : settlement?.value;
  return compact({
    seq,
    callId: callIdOf(state, seq),
    tool: pathOf(call),
    args: decode(request.value),
    state: callStateOf(state, call),
    line: request.line,
    result: value === undefined ? undefined : decode(value),
    error: settlement?.failure && { code: settlement.failure.code, message: settlement.failure.message },
    startedAt: startedAt === undefined ? undefined : isoTime(startedAt),
    settledAt: settlement && isoTime(settlement.at),
    decisions: call.decisions.map(({ verdict, by, at, reason }) => compact({ verdict, by, at: isoTime(at), reason })),
  });
}
