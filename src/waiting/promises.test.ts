import { getEventListeners } from "node:events";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { inTime, pending, unlessAborted, within } from "./promises.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const never = (): Promise<string> => pending<string>().promise;
const late = (): Error => new Error("late");

test("a wait that ends in time leaves no timer and no listener", async () => {
  const { signal } = new AbortController();
  expect(await within(Promise.resolve(1), 100, signal)).toBe(1);
  expect(await inTime(Promise.resolve(undefined), 100, late, signal)).toBeUndefined();
  await expect(within(Promise.reject(new Error("broken")), 100, signal)).rejects.toThrow("broken");
  expect(await unlessAborted(Promise.resolve(2), signal)).toBe(2);
  await vi.advanceTimersByTimeAsync(0);
  expect(vi.getTimerCount()).toBe(0);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("a wait ends when its time is up, and a failure after that goes unheard", async () => {
  const work = pending<string>();
  const waits = Promise.allSettled([within(work.promise, 100), inTime(work.promise, 100, late)]);
  await vi.advanceTimersByTimeAsync(100);
  work.reject(new Error("too late to matter"));
  expect(await waits).toMatchObject([{ status: "fulfilled", value: undefined }, { reason: { message: "late" } }]);
});

test.each(["before", "during"])("an abort %s a wait ends it", async (when) => {
  const controller = new AbortController();
  const { signal } = controller;
  if (when === "before") controller.abort("enough");
  const waits = [within(never(), 100, signal), inTime(never(), 100, late, signal), unlessAborted(never(), signal)];
  controller.abort("enough");
  expect(await Promise.allSettled(waits)).toMatchObject([
    { status: "fulfilled", value: undefined },
    { reason: { message: "late" } },
    { reason: "enough" },
  ]);
});

test("a time that no timer can hold does not end the wait at once", async () => {
  const work = pending<string>();
  const wait = within(work.promise, 2 ** 31);
  await vi.advanceTimersByTimeAsync(1000);
  work.resolve("done");
  expect(await wait).toBe("done");
});
