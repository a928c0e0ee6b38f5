import { availableParallelism } from "node:os";
import { messageOf, PawlError } from "../errors.ts";
import { connect } from "./connection.ts";
import type { Executor } from "./executor.ts";
import { createPool } from "./pool.ts";
import { startThread } from "./thread-transport.ts";

interface WorkerExecutorOptions {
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
  return createPool(size, () => {
    try {
      return connect((listener) => startThread(listener, options.ownsProcess ?? false));
    } catch (cause) {
      const hint = "In a checkout, run `npm run build`. In a bundle, leave the package `pawl` external.";
      throw new PawlError("sandbox_lost", `The sandbox could not start: ${messageOf(cause)}`, { cause, hint });
    }
  });
}
