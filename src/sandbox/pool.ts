import { PawlError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import type { Executor, Pass, PassSpec } from "./executor.ts";

/** Spreads passes over at most `size` sandboxes, which start on need. One that is lost is replaced at the next need. */
export function createPool(size: number, start: () => Connection): Executor {
  let pool: Connection[] = [];
  let closed = false;

  function grow(): Connection {
    const connection = start();
    pool.push(connection);
    return connection;
  }

  function live(): Connection[] {
    if (closed) throw new PawlError("sandbox_lost", "The executor is closed.");
    pool = pool.filter((connection) => !connection.closed());
    return pool;
  }

  function choose(): Connection {
    const [best] = live().toSorted((a, b) => Number(a.stalled()) - Number(b.stalled()) || a.load() - b.load());
    return best && (pool.length >= size || (best.load() === 0 && !best.stalled())) ? best : grow();
  }

  return {
    versions: async () => (live()[0] ?? grow()).versions(),
    async open(spec: PassSpec): Promise<Pass> {
      for (;;) {
        try {
          return await choose().open(spec);
        } catch (error) {
          // Nothing of it has run yet, so another worker can simply take it.
          if (!(error instanceof PawlError) || error.code !== "sandbox_evicted") throw error;
        }
      }
    },
    async close(): Promise<void> {
      closed = true;
      await Promise.all(pool.splice(0).map((connection) => connection.close()));
    },
  };
}
