import type { Failure } from "../journal/failure.ts";
import type { Status } from "../journal/store.ts";

/** A call that waits for a person. */
export interface PendingAction {
  seq: number;
  kind: "approval" | "unknown" | "input";
  /** `connector.tool`, with the tool's original name. */
  tool: string;
  args: unknown;
  /** Why it waits. */
  reason?: string;
  /** The line of the program that made the call. */
  line?: number;
}

/** A write that was dispatched. */
export interface Effect {
  seq: number;
  tool: string;
  /** `running` only while the call is in flight. */
  state: "running" | "applied" | "failed" | "unknown" | "reverted";
}

export interface ExecutionSummary {
  id: string;
  description: string;
  status: Status;
  principal?: string;
  /** ISO 8601, as are all times here. */
  createdAt: string;
  updatedAt: string;
}

export interface Execution extends ExecutionSummary {
  /** Null until it completes, and when the program returns nothing. */
  result: unknown;
  logs: string[];
  warnings: string[];
  error?: Failure;
  /** After the end, only unknown outcomes stay here. */
  pending: PendingAction[];
  effects: Effect[];
}

export interface DecisionDetail {
  verdict: "approve" | "reject" | "retry" | "result" | "fail";
  by?: string;
  at: string;
  reason?: string;
}

export interface CallDetail {
  seq: number;
  /** `<parent>:code:<n>` */
  callId: string;
  tool: string;
  args: unknown;
  state: "queued" | "waiting" | "running" | "succeeded" | "failed" | "unknown" | "abandoned";
  line?: number;
  result?: unknown;
  error?: { code: string; message: string };
  startedAt?: string;
  settledAt?: string;
  decisions: DecisionDetail[];
}

export interface ExecutionDetail extends Execution {
  code: string;
  input: unknown;
  calls: CallDetail[];
  /** It is `running`, but no live process owns it: `resume` takes it over. */
  orphaned: boolean;
}

export type EventBody =
  | { type: "status"; status: Status }
  | { type: "call_started"; seq: number; callId: string; tool: string; args: unknown }
  | {
      type: "call_settled";
      seq: number;
      callId: string;
      tool: string;
      state: "succeeded" | "failed" | "unknown";
      durationMs: number;
      error?: { code: string; message: string };
    }
  | { type: "log"; level: string; text: string }
  | { type: "progress"; seq: number; callId: string; message?: string; progress?: number; total?: number };

/** Told only once it is committed. `cursor` grows along an execution's stream. */
export type ExecutionEvent = EventBody & { executionId: string; cursor: number; at: string };
