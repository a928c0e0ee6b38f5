import { hasCode } from "../../errors.ts";
import type { Advanced, Advancer, Work } from "../../journal/hand-off.ts";
import { recordFromText } from "../../journal/record-text.ts";
import { statusOf } from "../../journal/state.ts";
import type { Desk } from "./desk.ts";
import { runningEntries } from "./lookout.ts";

/** `ownQueue` takes the executions that were started with none. */
export function createAdvancer(desk: Desk, ownQueue: string): Advancer {
  const { host } = desk;
  const { store, lease, clock } = desk.services;
  /** Of the executions that the last search found, so that a backlog is read once. */
  let queues = new Map<string, string>();

  async function queueOf(id: string): Promise<string> {
    const [text] = await store.read(id);
    const start = text === undefined ? undefined : recordFromText(text);
    return (start?.type === "start" && start.queue) || ownQueue;
  }

  return {
    leaseMs: lease.ms,
    get driving(): number {
      return host.driving;
    },

    async advance(id: string): Promise<Advanced> {
      for (;;) {
        const entry = await store.get(id);
        if (entry?.status !== "running") return "rested";
        if (host.retired) return "left";
        if (host.driven(id) || host.isOwnedElsewhere(entry)) return "owned";
        const driven = await host.adopt(entry);
        if (!driven) return host.retired ? "left" : "owned";
        try {
          await driven.done;
        } catch (thrown) {
          if (hasCode(thrown, "fenced")) return "owned";
          throw thrown;
        }
        if (statusOf(driven.drive.journal.state) !== "running") return "rested";
      }
    },

    async *unattended(): AsyncGenerator<Work[]> {
      // What this engine owns counts as attended, so that must not depend on a notice that may have been lost.
      host.sweep();
      const found = new Map<string, string>();
      for await (const page of runningEntries(store)) {
        const work: Work[] = [];
        for (const { id, length } of page.filter((entry) => entry.owner !== lease.owner && host.isOrphaned(entry))) {
          // A journal that cannot be read is passed over, or it would keep all the others waiting.
          const queue = queues.get(id) ?? (await queueOf(id).catch(() => undefined));
          if (queue === undefined) continue;
          found.set(id, queue);
          work.push({ id, queue, length });
        }
        yield work;
      }
      queues = found;
    },

    async check(): Promise<void> {
      await store.get("0");
    },

    async drain(patienceMs: number): Promise<void> {
      await new Promise<void>((resolve) => {
        const stop = clock.after(patienceMs, resolve);
        void host.retire().then(stop).then(resolve);
      });
      await host.close();
    },
  };
}
