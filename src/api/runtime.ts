import type { Status } from "../journal/store.ts";
import type { Execution, ExecutionDetail, ExecutionEvent, ExecutionSummary } from "./execution.ts";

/** For any method that carries an execution on until it pauses or ends. */
export interface FollowOptions {
  /** Aborting it cancels the execution; the method then resolves with the cancelled execution. */
  signal?: AbortSignal;
  /** What it throws is ignored. */
  onEvent?: (event: ExecutionEvent) => void;
}

export interface RunOptions extends FollowOptions {
  input?: unknown;
  description?: string;
  principal?: string;
  /** Globs of the tools that it may see. Default: all. */
  scope?: readonly string[];
  /** The id of the outer tool call, which prefixes the ids of the inner ones. */
  parentCallId?: string;
  /** A second run by the same principal with the same key gives the first one's execution. */
  idempotencyKey?: string;
  /** Approves every call of this execution that is not denied. */
  approveAll?: boolean;
}

export interface DecisionOptions extends FollowOptions {
  /** Who decided, for the record. */
  by?: string;
}

export interface ApproveOptions extends DecisionOptions {
  /** Default: all that wait for approval. */
  seqs?: readonly number[];
}

export interface RejectOptions extends DecisionOptions {
  seqs?: readonly number[];
  reason?: string;
  /** The calls throw and the program goes on. Without it the execution ends as `rejected`. */
  continue?: boolean;
}

/** Send the call again; take it as done, with this result; or take it as failed, with this message. */
export type Resolution = { retry: true } | { result: unknown } | { fail: string };

export interface ListOptions {
  status?: readonly Status[];
  principal?: string;
  /** Default 50, at most 1,000. */
  limit?: number;
}

/**
 * An id may be cut to a unique prefix. A program's failure is a status, not a rejection: methods reject with a
 * `PawlError` for wrong use (`invalid_argument`, `not_found`, `ambiguous_id`, `wrong_state`, `connector_missing`,
 * `closed`) and for a store that fails (`store_…`).
 */
export interface Runtime {
  /** Resolves when the execution pauses or ends, as do all the methods that decide. */
  run(code: string, options?: RunOptions): Promise<Execution>;
  /** Newest first. */
  list(options?: ListOptions): Promise<ExecutionSummary[]>;
  show(id: string): Promise<ExecutionDetail>;
  /** Sending a decision twice is harmless. */
  approve(id: string, options?: ApproveOptions): Promise<Execution>;
  reject(id: string, options?: RejectOptions): Promise<Execution>;
  /** Takes over an execution whose process died. One that has a live owner is followed instead. */
  resume(id: string, options?: FollowOptions): Promise<Execution>;
  /** Settles an unknown outcome, before or after the execution's end. */
  resolve(id: string, seq: number, resolution: Resolution, options?: DecisionOptions): Promise<Execution>;
  /** An execution that has already ended is returned as it is. */
  cancel(id: string, options?: DecisionOptions): Promise<Execution>;
  /** Lets writes in flight answer, leaves unfinished executions ready for `resume`, and stops what it started. */
  close(): Promise<void>;
}
