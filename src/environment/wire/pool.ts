/** Runs at most `size` jobs at once, and starts the others in the order they came. */
export function createPool(size: number): <T>(job: () => Promise<T>) => Promise<T> {
  const waiting = new Set<() => void>();
  let running = 0;
  return async (job) => {
    if (running < size) running++;
    else await new Promise<void>((resolve) => waiting.add(resolve));
    try {
      return await job();
    } finally {
      const [next] = waiting;
      if (next) waiting.delete(next);
      else running--;
      next?.();
    }
  };
}
