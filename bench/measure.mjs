import { deepStrictEqual } from "node:assert";
import { setTimeout as delay } from "node:timers/promises";

/**
 * @typedef {object} Contender
 * @property {() => unknown} [prepare] Work before each round that is not timed. `run` is given its result.
 * @property {(prepared: unknown) => unknown} run The work that is timed.
 * @property {unknown} expected What it must return, every time.
 */

/** Lets what one contender does after it has answered, such as making its next sandbox, end before another starts. */
const SETTLE_MS = 10;

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * The median milliseconds of each contender. They take turns, and a different one opens each round, so that a drift in
 * the machine's speed falls on all alike.
 * @template {string} Name
 * @param {Record<Name, Contender>} contenders
 * @param {{ rounds: number, warmUp: number }} counts
 * @returns {Promise<Record<Name, number>>}
 */
export async function measure(contenders, { rounds, warmUp }) {
  const entries = Object.entries(contenders).map(([name, contender]) => ({ name, ...contender, times: [] }));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (let turn = 0; turn < entries.length; turn++) {
      const { name, prepare, run, expected, times } = entries[(round + turn) % entries.length];
      const prepared = await prepare?.();
      await delay(SETTLE_MS);
      const start = performance.now();
      const result = await run(prepared);
      const elapsed = performance.now() - start;
      deepStrictEqual({ [name]: result }, { [name]: expected });
      if (round >= warmUp) times.push(elapsed);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)]));
}
