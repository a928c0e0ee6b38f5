import type { Environment } from "../environment.ts";

type Listener = Parameters<Environment["subscribe"]>[0];

/** Subscribers to the state of a connection. One that throws disturbs neither the others nor the connection. */
export function createListeners(): { subscribe: Environment["subscribe"]; tell: Listener } {
  const entries = new Set<{ listener: Listener }>();
  return {
    subscribe(listener) {
      const entry = { listener };
      entries.add(entry);
      return () => void entries.delete(entry);
    },
    tell(state) {
      for (const { listener } of [...entries]) {
        try {
          listener(state);
        } catch (thrown) {
          process.emitWarning(thrown instanceof Error ? thrown : String(thrown));
        }
      }
    },
  };
}
