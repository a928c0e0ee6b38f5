import type { Environment } from "../environment.ts";
import { forwardWork } from "./forward.ts";
import { createListeners } from "./listeners.ts";

export interface BackOff {
  firstMs: number;
  maxMs: number;
  now(): number;
}

const BACK_OFF: BackOff = { firstMs: 500, maxMs: 30_000, now: () => performance.now() };

/**
 * For a long-lived host. After a failed start or a final loss, calls fail at once for a while that doubles with each
 * failure, and then the next call gets a new environment from `make`. Processes do not carry over.
 */
export function renewing(make: () => Environment, { firstMs, maxMs, now }: BackOff = BACK_OFF): Environment {
  const { subscribe, tell } = createListeners();
  let pauseMs = firstMs;
  /** Set once `current` has failed for good. */
  let renewAt: number | undefined;
  let connectedAt: number | undefined;
  let closed = false;
  let current = follow(make());

  function follow(environment: Environment): Environment {
    environment.subscribe((state) => {
      if (state === "connected") connectedAt ??= now();
      else watch(environment);
      tell(state);
    });
    return environment;
  }

  function watch(environment: Environment): void {
    environment.ready().catch(() => {
      if (environment !== current || renewAt !== undefined) return;
      // A server that starts and soon dies is backed off from too.
      if (connectedAt !== undefined && now() - connectedAt >= maxMs) pauseMs = firstMs;
      renewAt = now() + pauseMs;
      pauseMs = Math.min(2 * pauseMs, maxMs);
    });
  }

  async function usable(): Promise<Environment> {
    if (!closed && renewAt !== undefined && now() >= renewAt) {
      const failed = current;
      current = follow(make());
      renewAt = undefined;
      connectedAt = undefined;
      failed.close().catch(() => {});
    }
    watch(current);
    return current;
  }

  return {
    isRemote: current.isRemote,
    get address() {
      return current.address;
    },
    ...forwardWork(usable, () => current),
    status: () => current.status(),
    subscribe,
    close() {
      closed = true;
      return current.close();
    },
  };
}
