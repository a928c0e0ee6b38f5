import type { Transaction } from "./connection.ts";

export interface Write<T> {
  /** The execution that it is for. */
  writer?: string;
  /** Tried first when the write is alone. It commits by itself, or else returns undefined. */
  shortcut?: () => T | undefined;
  work(transaction: Transaction): T;
}

interface GroupCommit {
  submit<T>(write: Write<T>): Promise<T>;
  /** Commits what has gathered, without waiting for more. */
  flush(): void;
}

interface Gathered {
  write: Write<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** A write this soon after another execution's is a sign that more are coming. */
const CROWDED_MS = 2;

/**
 * Lets executions share a sync. One that is alone commits at once. When several are at work, the writes of one turn of
 * the event loop go in one transaction, in order, and none is answered before all are on disk.
 */
export function createGroupCommit(commit: <T>(write: Write<T>) => Promise<T>): GroupCommit {
  let gathered: Gathered[] = [];
  let lastWriter: string | undefined;
  let lastAt = Number.NEGATIVE_INFINITY;

  function alone<T>(write: Write<T>): Promise<T> {
    const result = commit(write);
    if (write.writer !== undefined) [lastWriter, lastAt] = [write.writer, performance.now()];
    return result;
  }

  function flush(): void {
    const group = gathered;
    gathered = [];
    if (group.length < 2) {
      for (const { write, resolve, reject } of group) alone(write).then(resolve, reject);
      return;
    }
    let inWork = false;
    const work = (transaction: Transaction): unknown[] => {
      inWork = true;
      const results = group.map(({ write }) => write.work(transaction));
      inWork = false;
      return results;
    };
    commit({ work }).then(
      (results) => {
        for (const [index, { resolve }] of group.entries()) resolve(results[index]);
      },
      (error: unknown) => {
        // After a fault in one write nothing was kept, so the others need not fail. A failed commit may have been kept.
        for (const { write, resolve, reject } of group) {
          if (inWork) commit(write).then(resolve, reject);
          else reject(error);
        }
      },
    );
    [lastWriter, lastAt] = [undefined, performance.now()];
  }

  return {
    submit<T>(write: Write<T>): Promise<T> {
      if (gathered.length === 0) {
        const { writer } = write;
        if (writer === undefined || writer === lastWriter || performance.now() - lastAt > CROWDED_MS)
          return alone(write);
        setImmediate(flush);
      }
      return new Promise((resolve, reject) => {
        gathered.push({ write, resolve, reject });
      });
    },
    flush,
  };
}
