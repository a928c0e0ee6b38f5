import { setTimeout as sleep } from "node:timers/promises";
import type { Advancer } from "../journal/hand-off.ts";
import { LONGEST_TIMEOUT_MS } from "../waiting/promises.ts";
import type { Queues } from "./queues.ts";

/** Sweeping a long backlog takes at most one part in this many of a worker's time. */
const REST_FACTOR = 20;

interface SweepOptions {
  advancer: Advancer;
  queues: Queues;
  names: readonly string[];
  signal: AbortSignal;
  swept(): void;
  failed(thrown: unknown): void;
}

/**
 * Enqueues whatever the journal says is running with no owner, twice in each lease. That mends a crash between a commit
 * and its enqueue, and a queue that was lost. An execution that already has its job gets no second one.
 */
export async function keepSweeping({ advancer, queues, names, signal, swept, failed }: SweepOptions): Promise<void> {
  while (!signal.aborted) {
    let restMs = advancer.leaseMs / 2;
    try {
      const began = performance.now();
      for await (const page of advancer.unattended()) {
        if (signal.aborted) return;
        for (const name of names) {
          const work = page.filter(({ queue }) => queue === name);
          if (work.length > 0) await queues.add(name, work);
        }
      }
      restMs = Math.min(Math.max(restMs, (performance.now() - began) * REST_FACTOR), advancer.leaseMs * 4);
      swept();
    } catch (thrown) {
      if (!signal.aborted) failed(thrown);
    }
    await sleep(Math.min(restMs, LONGEST_TIMEOUT_MS), undefined, { signal }).catch(() => {});
  }
}
