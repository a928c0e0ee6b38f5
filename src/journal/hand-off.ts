export const DEFAULT_QUEUE = "default";
export const QUEUE_NAME = /^[a-z0-9][\w.-]{0,39}$/i;
export const QUEUE_NAME_RULE = "Use up to 40 letters, digits, dots, dashes and underscores, from a letter or a digit.";

/** An execution that wants a worker. */
export interface Work {
  id: string;
  queue: string;
  /** The length of its journal, which tells this need from an earlier one. */
  length: number;
}

/** `rested`: it has paused, ended or gone. `owned`: a live process is at it. `left`: this engine is giving it up. */
export type Advanced = "rested" | "owned" | "left";

/** What an engine does for the worker that it is part of. */
export interface Advancer {
  readonly leaseMs: number;
  /** How many executions it is driving. */
  readonly driving: number;
  /** Drives an execution until it pauses or ends. Rejects if the store fails, or a connector is missing here. */
  advance(id: string): Promise<Advanced>;
  /** The running executions that have no live owner, a page at a time. */
  unattended(): AsyncIterable<Work[]>;
  /** Rejects if the store does not answer. */
  check(): Promise<void>;
  /** Takes up nothing more, waits up to `patienceMs` for what it drives to rest, and gives up all it owns. */
  drain(patienceMs: number): Promise<void>;
}

/** Given to an engine in place of driving: it commits what it is asked, enqueues the execution, and follows along. */
export interface HandOff {
  /** For an execution that names none. */
  queue: string;
  /** May be repeated, and may fail: the journal alone says what is to be done. */
  enqueue(work: Work): Promise<void>;
  /** Makes the engine a worker too. `attach` is called once, as the engine is made. */
  worker?: { concurrency: number; attach(advancer: Advancer): void };
}
