import { type Pending, pending } from "../../waiting/promises.ts";
import type { OutputStream } from "../process.ts";
import { MIB, weightOf } from "../wire/message.ts";

export interface ProcessEvent {
  method: "process/output" | "process/exited" | "process/closed";
  /** Bytes of output. */
  size: number;
  params: { processId: string; seq: number; stream?: OutputStream; chunk?: string; exitCode?: number };
}

/** How far a process may run ahead of a client that acknowledges, and how much is kept for one that does not. */
const WINDOW = MIB;
/** A process cannot always be slowed: what is in its pipes at its exit still comes. */
const CEILING = 16 * MIB;

/** The numbered events of one process, kept so that a client can have them again. */
export class EventLog {
  nextSeq = 1;
  readonly #events = new Map<number, ProcessEvent>();
  readonly #acknowledged: boolean;
  readonly #watchers = new Set<() => void>();
  #firstSeq = 1;
  #weight = 0;
  #room: Pending<void> | undefined;
  #abandoned = false;

  constructor(acknowledged: boolean) {
    this.#acknowledged = acknowledged;
  }

  /** The event must have the number `nextSeq`. Returns a promise while the process should wait. */
  add(event: ProcessEvent): Promise<void> | undefined {
    this.#events.set(this.nextSeq++, event);
    this.#weight += weightOf(event.size);
    while (this.#weight > (this.#acknowledged ? CEILING : 2 * WINDOW)) this.#dropFirst();
    for (const watcher of this.#watchers) watcher();
    if (this.#acknowledged && !this.#abandoned && this.#weight > WINDOW) this.#room ??= pending();
    return this.#room?.promise;
  }

  acknowledge(seq: number): void {
    while (this.#firstSeq <= seq && this.#events.size > 0) this.#dropFirst();
    if (this.#weight <= WINDOW) this.#release();
  }

  /** Nobody will acknowledge any more. */
  abandon(): void {
    this.#abandoned = true;
    this.#release();
  }

  holdsAllAfter(seq: number): boolean {
    return this.#firstSeq <= seq + 1;
  }

  after(seq: number): ProcessEvent[] {
    return [...this.#events.values()].filter(({ params }) => params.seq > seq);
  }

  /** Resolves at the next event, or after this long. */
  changed(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.#watchers.delete(done);
        resolve();
      };
      const timer = setTimeout(done, ms).unref();
      this.#watchers.add(done);
    });
  }

  #dropFirst(): void {
    this.#weight -= weightOf(this.#events.get(this.#firstSeq)?.size ?? 0);
    this.#events.delete(this.#firstSeq++);
  }

  #release(): void {
    this.#room?.resolve();
    this.#room = undefined;
  }
}
