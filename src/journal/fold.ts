import { damagedJournal } from "./record-text.ts";
import type { DecisionRecord, JournalRecord, RequestRecord, StartRecord } from "./records.ts";
import type { Call, ExecutionState, Phase } from "./state.ts";

export function fold(id: string, records: readonly JournalRecord[]): ExecutionState {
  const [start] = records;
  if (start?.type !== "start") throw damagedJournal("it does not begin with a start record");
  const state = initialState(id, start);
  for (const record of records) apply(state, record);
  return state;
}

export function initialState(id: string, start: StartRecord): ExecutionState {
  return {
    id,
    start,
    calls: [],
    deliveries: [],
    waiting: new Set(),
    logs: [],
    warnings: [],
    pins: new Map(),
    checkpoints: new Map(),
    turns: 0,
    owner: start.owner,
    driven: true,
    recoveries: 0,
    paused: false,
    pausedAt: undefined,
    waitedMs: 0,
    spentMs: 0,
    lastAt: start.at,
    stop: undefined,
    closing: undefined,
    ended: false,
  };
}

/**
 * Folds one record into `state`. An owner folds its own records before they are committed, so a decision or a cancel
 * from elsewhere may be folded after records that it precedes in the log. Both orders must give the same state.
 */
export function apply(state: ExecutionState, record: JournalRecord): void {
  if (record.at > state.lastAt) state.lastAt = record.at;
  switch (record.type) {
    case "start":
    case "progress":
      return;
    case "call":
    case "timer":
    case "builtin":
      addCall(state, record);
      return;
    case "log":
      state.logs.push(record.text);
      return;
    case "warning":
      state.warnings.push(record.text);
      return;
    case "pinned":
      state.pins.set(record.connector, record.hash);
      return;
    case "checkpoint":
      state.checkpoints.set(record.connector, record.value);
      return;
    case "cancel":
      state.stop ??= record;
      state.paused = false;
      return;
    case "paused":
      state.paused = !state.stop && record.pending.every((seq) => state.waiting.has(callAt(state, seq)));
      state.pausedAt = record.at;
      state.turns = record.turns;
      state.spentMs = record.spentMs;
      state.driven = false;
      return;
    case "suspended":
      state.spentMs = record.spentMs;
      state.driven = false;
      return;
    case "resumed":
      if (state.pausedAt !== undefined) state.waitedMs += record.at - state.pausedAt;
      if (state.driven) state.recoveries++;
      state.pausedAt = undefined;
      state.paused = false;
      state.driven = true;
      state.owner = record.owner;
      return;
    case "closing":
      state.closing = record;
      state.warnings.push(...(record.warnings ?? []));
      for (const call of state.waiting) if (call.phase === "asked") move(state, call, "queued");
      return;
    case "end":
      state.ended = true;
      state.driven = false;
      return;
    default:
      applyToCall(state, callAt(state, record.seq), record);
  }
}

type CallRecord = Extract<
  JournalRecord,
  { type: "cleared" | "asked" | "started" | "unsent" | "unknown" | "settled" | "decision" }
>;

function applyToCall(state: ExecutionState, call: Call, record: CallRecord): void {
  switch (record.type) {
    case "cleared":
      move(state, call, "cleared");
      return;
    case "asked":
      call.tool = record.tool;
      call.reason = record.reason;
      call.endpoint = record.endpoint;
      call.approved = false;
      move(state, call, "asked");
      return;
    case "started":
      call.tool = record.tool;
      call.write ||= record.write === true;
      call.idempotent = record.idempotent === true;
      call.attempts++;
      call.sender = state.owner;
      call.startedAt ??= record.at;
      call.phaseBeforeStart = call.phase;
      move(state, call, "started");
      return;
    case "unsent":
      move(state, call, call.phaseBeforeStart);
      return;
    case "unknown":
      // A final record only closes the call's events: a ruling that crossed it stands.
      if (call.phase === "ruled") return;
      call.reason = record.reason;
      move(state, call, "unknown");
      return;
    case "settled":
      call.tool ??= record.tool;
      call.settlement = record;
      move(state, call, "settled");
      state.recoveries = 0;
      if (!state.closing) state.deliveries.push(record);
      return;
    case "decision":
      applyDecision(state, call, record);
  }
}

function applyDecision(state: ExecutionState, call: Call, decision: DecisionRecord): void {
  call.decisions = [...call.decisions, decision];
  state.paused = false;
  if (decision.warning) state.warnings.push(decision.warning);
  if (decision.ends) state.stop ??= decision;
  if (!state.waiting.has(call)) return;
  call.approved = decision.verdict === "approve" || decision.verdict === "retry";
  const nothingToDeliver = call.approved || decision.ends;
  move(state, call, nothingToDeliver ? "queued" : "ruled");
}

const NO_DECISIONS: readonly DecisionRecord[] = [];

function addCall(state: ExecutionState, request: RequestRecord): void {
  if (request.seq !== state.calls.length + 1) throw damagedJournal(`call ${request.seq} is out of order`);
  state.turns = Math.max(state.turns, request.turn + 1);
  state.calls.push({
    seq: request.seq,
    request,
    phase: "queued",
    phaseBeforeStart: "queued",
    tool: undefined,
    reason: undefined,
    endpoint: undefined,
    approved: false,
    write: false,
    idempotent: false,
    attempts: 0,
    sender: undefined,
    startedAt: undefined,
    dueAt: request.type === "timer" ? request.at - state.waitedMs + request.ms : 0,
    settlement: undefined,
    decisions: NO_DECISIONS,
  });
}

function callAt(state: ExecutionState, seq: number): Call {
  const call = state.calls[seq - 1];
  if (!call) throw damagedJournal(`a record names call ${seq}, which was never made`);
  return call;
}

function move(state: ExecutionState, call: Call, phase: Phase): void {
  call.phase = phase;
  if (phase === "asked" || phase === "unknown") state.waiting.add(call);
  else state.waiting.delete(call);
}
