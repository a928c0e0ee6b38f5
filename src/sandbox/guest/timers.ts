import { host, table } from "./host.ts";
import { waiters } from "./requests.ts";

type Callback = (...args: unknown[]) => void;

const MAX_DELAY = 2 ** 40;
const { floor, min } = Math;
const { apply } = Reflect;

/** The open request of each timer. A timer's id is the number of its first. */
const requests: Record<number, number | undefined> = table();

function start(callback: Callback, delay: unknown, args: unknown[], repeats: boolean): number {
  if (typeof callback !== "function") throw new TypeError('The "callback" argument must be a function.');
  const wanted = Number(delay);
  const ms = wanted > 0 ? min(floor(wanted), MAX_DELAY) : 0;
  const id = host.timer(ms);

  function arm(seq: number): void {
    requests[id] = seq;
    waiters[seq] = { resolve: fire, reject: fire, stack: "" };
  }

  function fire(): void {
    if (!repeats) delete requests[id];
    apply(callback, undefined, args);
    if (requests[id] !== undefined) arm(host.timer(ms));
  }

  arm(id);
  return id;
}

function clear(id: unknown): void {
  const seq = requests[Number(id)];
  if (seq === undefined) return;
  delete requests[Number(id)];
  delete waiters[seq];
  host.clear(seq);
}

export const timers = {
  setTimeout: (callback: Callback, ms?: unknown, ...args: unknown[]): number => start(callback, ms, args, false),
  setInterval: (callback: Callback, ms?: unknown, ...args: unknown[]): number => start(callback, ms, args, true),
  setImmediate: (callback: Callback, ...args: unknown[]): number => start(callback, 0, args, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};
