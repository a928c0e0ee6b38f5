import type { IQueueBackend, Queue } from "bullmq";
import { PawlError } from "../errors.ts";
import type { Work } from "../journal/hand-off.ts";
import { withholdCredentials } from "../stores/postgres/credentials.ts";
import { atMost } from "../waiting/promises.ts";
import { answerWithin } from "./answer-within.ts";
import { type Backend, openBackend, queueFailure, TIMEOUT_MS } from "./backend.ts";

export interface JobData {
  id: string;
}

export type JobCounts = Record<(typeof JOB_STATES)[number], number>;

type JobQueue = Queue<JobData, void, string, JobData, void, string, IQueueBackend, unknown>;

const JOB_STATES = ["waiting", "active", "delayed"] as const;
/** Callers choose the names, so only this many of the last used are kept open. */
const MOST_OPEN = 64;
const CLOSING_MS = 2000;
const KEPT_EVENTS = 1000;
/** A job that runs out of attempts is removed, and the sweep adds it anew. */
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true, attempts: 100, backoff: { type: "capped" } };

export function bullName(queue: string): string {
  return `pawl-${queue}`;
}

/**
 * BullMQ drops a job whose id it still holds, even one that is just finishing. A decision lengthens the journal, so its
 * job has an id of its own, while the same need told twice is one job.
 */
function jobIdOf({ id, length }: Work): string {
  return `${id}-${length}`;
}

/** The producing end of the named queues at one address. Nothing is loaded or connected before its first use. */
export class Queues {
  readonly #url: string;
  readonly #open = new Map<string, Promise<JobQueue>>();
  readonly #adding = new Set<Promise<unknown>>();
  #backend: Promise<Backend> | undefined;
  #prepared: Promise<void> | undefined;
  #closed = false;

  constructor(url: string) {
    this.#url = url;
    withholdCredentials(url);
  }

  /** Rejects with `queue_unavailable`, as `add` and `counts` do. After any failure it is set up again. */
  async ready(): Promise<Backend> {
    if (this.#closed) throw new PawlError("closed", "The queue is closed.");
    this.#backend ??= openBackend(this.#url);
    const backend = await this.#backend;
    this.#prepared ??= backend.prepare();
    await this.#guard(this.#prepared);
    return backend;
  }

  add(queue: string, work: readonly Work[]): Promise<void> {
    const jobs = work.map((each) => ({ name: "advance", data: { id: each.id }, opts: { jobId: jobIdOf(each) } }));
    const adding = this.#guard(this.#queue(queue).then(async (open) => void (await open.addBulk(jobs))));
    const forget = (): void => void this.#adding.delete(adding);
    this.#adding.add(adding);
    adding.then(forget, forget);
    return adding;
  }

  async counts(queue: string): Promise<JobCounts> {
    const counts = await this.#guard(this.#queue(queue).then((open) => open.getJobCounts(...JOB_STATES)));
    return { waiting: counts.waiting ?? 0, active: counts.active ?? 0, delayed: counts.delayed ?? 0 };
  }

  failure(thrown: unknown): PawlError {
    return queueFailure(this.#url, thrown);
  }

  /** Never rejects, and waits only briefly for a queue that is down. */
  async close(): Promise<void> {
    await atMost(CLOSING_MS, Promise.allSettled(this.#adding));
    this.#closed = true;
    await Promise.all([...this.#open.keys()].map((name) => this.#drop(name)));
    (await this.#backend?.catch(() => undefined))?.close();
  }

  async #guard<T>(work: Promise<T>): Promise<T> {
    try {
      return await answerWithin(work, TIMEOUT_MS);
    } catch (thrown) {
      this.#prepared = undefined;
      throw this.failure(thrown);
    }
  }

  async #queue(name: string): Promise<JobQueue> {
    const backend = await this.ready();
    const queue = this.#open.get(name) ?? this.#connect(name, backend);
    this.#open.delete(name);
    this.#open.set(name, queue);
    const [oldest] = this.#open.keys();
    if (oldest !== undefined && this.#open.size > MOST_OPEN) void this.#drop(oldest);
    return queue;
  }

  async #connect(name: string, { connection, sharing }: Backend): Promise<JobQueue> {
    const { Queue } = await import("bullmq");
    const options = { connection, defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: KEPT_EVENTS } } };
    const queue: JobQueue = new Queue(bullName(name), options, sharing);
    queue.on("error", () => {});
    try {
      await queue.waitUntilReady();
      return queue;
    } catch (thrown) {
      // BullMQ remembers a first connection that failed, and would never try again.
      this.#open.delete(name);
      queue.close().catch(() => {});
      throw thrown;
    }
  }

  async #drop(name: string): Promise<void> {
    const closing = this.#open.get(name)?.then((queue) => queue.close());
    this.#open.delete(name);
    if (closing) await atMost(CLOSING_MS, closing);
  }
}
