import { inTime } from "../waiting/promises.ts";

/** Rejects if the queue or the store has not answered in time. The work itself goes on. */
export function answerWithin<T>(work: Promise<T>, ms: number): Promise<T> {
  return inTime(work, ms, () => new Error(`it has not answered for ${ms} ms`));
}
