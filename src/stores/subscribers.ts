export interface Subscribers {
  readonly count: number;
  /** Returns the way to end this subscription. */
  add(listener: () => void): () => void;
  /** Calls each listener from a microtask of its own, so that none runs inside a write or can fail one. */
  notify(): void;
  clear(): void;
}

export function createSubscribers(): Subscribers {
  const subscriptions = new Set<{ listener: () => void }>();
  return {
    get count() {
      return subscriptions.size;
    },
    add(listener) {
      const subscription = { listener };
      subscriptions.add(subscription);
      return () => void subscriptions.delete(subscription);
    },
    notify() {
      for (const subscription of subscriptions) {
        queueMicrotask(() => {
          if (subscriptions.has(subscription)) subscription.listener();
        });
      }
    },
    clear: () => subscriptions.clear(),
  };
}
