import { availableParallelism } from "node:os";
import { messageOf, PawlError } from "../errors.ts";
import { type Connection, connect } from "./connection.ts";
import type { Executor, Pass, PassSpec } from "./executor.ts";
import { startThread } from "./thread-transport.ts";

export interface WorkerExecutorOptions {
  /** The most worker threads to start. Default: one for each core, from 2 to 4. */
  workers?: number;
  /** The process is Pawl's own, so its V8 flags may be set for a quick start and a quick exit. */
  ownsProcess?: boolean;
}

/** Runs programs in QuickJS, in a pool of worker threads that start on need and never keep an idle process alive. */
export function createWorkerExecutor(options: WorkerExecutorOptions = {}): Executor {
  const size = options.workers ?? Math.max(2, Math.min(4, availableParallelism()));
  if (!Number.isInteger(size) || size < 1) {
    throw new PawlError("invalid_config", `workers must be a whole number of at least 1, not ${size}.`);
  }
  let pool: Connection[] = [];
  let closed = false;

  function grow(): Connection {
    try {
      const connection = connect((listener) => startThread(listener, options.ownsProcess ?? false));
      pool.push(connection);
      return connection;
    } catch (cause) {
      const hint = "In a checkout, run `npm run build`. In a bundle, leave the package `pawl` external.";
      throw new PawlError("sandbox_lost", `The sandbox could not start: ${messageOf(cause)}`, { cause, hint });
    }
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
