// Ways to stop waiting for a promise. None of them stops the work behind it.

/** Node fires a longer timeout at once. */
export const LONGEST_TIMEOUT_MS: number = 2 ** 31 - 1;

export interface Pending<T> {
  promise: Promise<T>;
  resolve(value: T): void;
  reject(error: unknown): void;
}

/** A promise that is settled from outside, and whose failure nobody need wait for. */
export function pending<T = void>(): Pending<T> {
  let resolve: Pending<T>["resolve"] = () => {};
  let reject: Pending<T>["reject"] = () => {};
  const promise = new Promise<T>((...settle) => {
    [resolve, reject] = settle;
  });
  promise.catch(() => {});
  return { promise, resolve, reject };
}

/** Settles as `work` does, or gives undefined if the time is up or `signal` aborts first. Over 24 days is for ever. */
export async function within<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T | undefined> {
  const over = pending<undefined>();
  const giveUp = (): void => over.resolve(undefined);
  const timer = ms <= LONGEST_TIMEOUT_MS ? setTimeout(giveUp, ms) : undefined;
  if (signal?.aborted) giveUp();
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work, over.promise]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}

/** As `within`, but rejects with `late()` where that gives up. */
export async function inTime<T>(work: Promise<T>, ms: number, late: () => Error, signal?: AbortSignal): Promise<T> {
  const boxed = work.then((value) => ({ value }));
  const done = await within(boxed, ms, signal);
  if (!done) throw late();
  return done.value;
}

/** Waits for `work` to end in any way, for no longer than this. */
export async function atMost(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  await within(work, timeoutMs).catch(() => {});
}

/** Rejects with the signal's reason once that aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | null | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
