export const MOST_CONCURRENCY = 10_000;

/** With these, executions are left to workers. */
export interface QueueSettings {
  /** A Redis or PostgreSQL URL. Default: the store's database. */
  url?: string;
  /** Where new executions go, and what a worker takes from. Default `default`. */
  name?: string;
  /** How many executions a worker drives at once. Default 20. */
  concurrency?: number;
  /** How long a worker that is told to stop lets its executions run on. Default 20,000. */
  drainMs?: number;
}
