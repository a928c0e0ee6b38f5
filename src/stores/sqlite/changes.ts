import { createSubscribers, type Subscribers } from "../subscribers.ts";
import type { Connection } from "./connection.ts";

const POLL_MS = 25;

/**
 * Subscribers that also hear of commits by other connections. It polls `data_version`, a look at shared memory: a file
 * watcher would fire for this connection's own writes, and before another's commit can be seen.
 */
export function watchChanges(connection: Connection): Omit<Subscribers, "count"> {
  const subscribers = createSubscribers();
  let timer: NodeJS.Timeout | undefined;
  let seen: unknown;
  let ended = false;

  function version(): unknown {
    try {
      return connection.all("PRAGMA data_version")[0]?.[0];
    } catch {
      // A change like any other: the subscribers will meet the failure when they read.
      return undefined;
    }
  }

  function poll(): void {
    const before = seen;
    seen = version();
    if (seen !== before) subscribers.notify();
  }

  function stop(): void {
    clearInterval(timer);
    timer = undefined;
  }

  return {
    add(listener) {
      if (!timer && !ended) {
        seen = version();
        timer = setInterval(poll, POLL_MS).unref();
      }
      const remove = subscribers.add(listener);
      return () => {
        remove();
        if (subscribers.count === 0) stop();
      };
    },
    notify: subscribers.notify,
    clear() {
      ended = true;
      subscribers.clear();
      stop();
    },
  };
}
