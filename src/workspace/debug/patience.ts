import { PawlError } from "../../errors.ts";
import { inTime, within } from "../../waiting/promises.ts";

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

/** Waits for `work` to end in any way, for no longer than this. */
export async function atMost(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  await within(work, timeoutMs).catch(() => {});
}
