/** Lets code wait for a condition on state that changes elsewhere. */
export class Changes {
  readonly #checks = new Set<() => void>();

  notify(): void {
    for (const check of this.#checks) check();
  }

  /** Resolves with whether the condition came to hold before `ms` passed or `signal` aborted. */
  until(condition: () => boolean, ms?: number, signal?: AbortSignal): Promise<boolean> {
    if (condition() || signal?.aborted) return Promise.resolve(condition());
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.#checks.delete(check);
        signal?.removeEventListener("abort", finish);
        resolve(condition());
      };
      const check = (): void => void (condition() && finish());
      // What arrived while the host was busy is read before the time counts as up.
      const timer = ms === undefined ? undefined : setTimeout(() => setImmediate(finish), ms);
      this.#checks.add(check);
      signal?.addEventListener("abort", finish);
    });
  }
}
