import { PawlError } from "../../errors.ts";
import { inTime } from "../../waiting/promises.ts";

export interface Patience {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Rejects with `timeout` or `aborted`. `work` itself goes on. */
export function waitFor<Value>(
  work: Promise<Value>,
  what: string,
  { timeoutMs, signal }: Patience & { timeoutMs: number },
): Promise<Value> {
  const late = (): PawlError =>
    signal?.aborted
      ? new PawlError("aborted", `The wait for ${what} was cancelled.`)
      : new PawlError("timeout", `Waited ${timeoutMs} ms for ${what}.`);
  return inTime(work, timeoutMs, late, signal);
}
