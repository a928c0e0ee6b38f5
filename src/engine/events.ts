import type { EventBody, ExecutionEvent } from "../api/execution.ts";
import type { JournalRecord } from "../journal/records.ts";
import { callIdOf, type ExecutionState, pathOf } from "../journal/state.ts";
import { decode } from "../values/codec.ts";
import { isToolCall } from "./calls/admission.ts";
import { compact, isoTime } from "./view.ts";

/** The event that a record stands for, if any. `state` has folded the record, and perhaps later ones. */
export function eventOf(state: ExecutionState, record: JournalRecord, cursor: number): ExecutionEvent | undefined {
  const body = bodyOf(state, record);
  return body && compact({ ...body, executionId: state.id, cursor, at: isoTime(record.at) });
}

function bodyOf(state: ExecutionState, record: JournalRecord): EventBody | undefined {
  switch (record.type) {
    case "start":
    case "resumed":
      return { type: "status", status: "running" };
    case "paused":
      return { type: "status", status: "paused" };
    case "end":
      return state.closing && { type: "status", status: state.closing.status };
    case "log":
      return { type: "log", level: record.level, text: record.text };
    case "started":
    case "progress":
    case "settled":
    case "unknown":
      return callEventOf(state, record);
    default:
      return undefined;
  }
}

type CallRecord = Extract<JournalRecord, { type: "started" | "progress" | "settled" | "unknown" }>;

/** A call has one start and one settlement, however often it is sent, and none if it never starts. */
function callEventOf(state: ExecutionState, record: CallRecord): EventBody | undefined {
  const { seq } = record;
  const call = state.calls[seq - 1];
  if (!call || !isToolCall(call) || call.startedAt === undefined) return undefined;
  const named = { seq, callId: callIdOf(state, seq), tool: pathOf(call) };
  const durationMs = record.at - call.startedAt;
  switch (record.type) {
    case "started":
      return record.again ? undefined : { type: "call_started", ...named, args: decode(call.request.value) };
    case "progress": {
      const { message, progress, total } = record;
      return { type: "progress", seq, callId: named.callId, message, progress, total };
    }
    case "unknown":
      return record.final ? { type: "call_settled", ...named, state: "unknown", durationMs } : undefined;
    case "settled": {
      const error = record.failure && { code: record.failure.code, message: record.failure.message };
      return { type: "call_settled", ...named, state: error ? "failed" : "succeeded", durationMs, error };
    }
  }
}
