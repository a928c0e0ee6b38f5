import { PawlError } from "../../errors.ts";

export interface Patience {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Rejects with `timeout` or `aborted`. `work` itself goes on. */
export function within<Value>(
  work: Promise<Value>,
  what: string,
  { timeoutMs, signal }: Patience & { timeoutMs: number },
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      release();
      reject(error);
    };
    const abort = (): void => fail(new PawlError("aborted", `The wait for ${what} was cancelled.`));
    const timer = setTimeout(() => fail(new PawlError("timeout", `Waited ${timeoutMs} ms for ${what}.`)), timeoutMs);
    function release(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
    work.then((value) => {
      release();
      resolve(value);
    }, fail);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort);
  });
}

/** Waits for `work` to end in any way, for no longer than this. */
export async function atMost(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  await within(work, "the end", { timeoutMs }).catch(() => {});
}

export function hasCode(error: unknown, ...codes: string[]): error is PawlError {
  return error instanceof PawlError && codes.includes(error.code);
}
