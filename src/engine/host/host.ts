import { PawlError } from "../../errors.ts";
import { isKnownDead } from "../../journal/owner.ts";
import type { JournalRecord } from "../../journal/records.ts";
import { type ExecutionState, isOpen, statusOf } from "../../journal/state.ts";
import type { IndexEntry } from "../../journal/store.ts";
import { Drive, type Driver } from "../drive/drive.ts";
import type { Ownership } from "../drive/owned-journal.ts";
import { RollbackDrive } from "../rollback/rollback-drive.ts";
import type { Services } from "../services.ts";
import { prepareReplay, restore } from "../stored-values.ts";
import { traceExecution } from "../telemetry.ts";
import { eventOf } from "../views/events.ts";
import { type JournalReader, Readers } from "./journal-reader.ts";
import { Lookout } from "./lookout.ts";
import { Slots } from "./slots.ts";

const SWEEP_LIMIT = 100_000;

export type RecordListener = (state: ExecutionState, record: JournalRecord, position: number) => void;

/** An execution that this engine is driving. */
export interface Driven {
  drive: Driver;
  listeners: Set<RecordListener>;
  /** Resolves when the drive is over. Rejects with `fenced`, `exists`, or the store's error. */
  done: Promise<void>;
}

/** Owns executions for one engine: drives them, keeps those that it paused, and carries those on once decided. */
export class Host {
  readonly lookout: Lookout;
  readonly readers: Readers;
  readonly #services: Services;
  /** Only a worker has a limit. */
  readonly #slots: Slots | undefined;
  readonly #driven = new Map<string, Driven>();
  readonly #adopting = new Map<string, Promise<Driven | undefined>>();
  readonly #unfinished = new Set<Promise<unknown>>();
  #unsubscribe: (() => void) | undefined;
  #sweep: "idle" | "running" | "again" = "idle";
  #closed = false;

  constructor(services: Services) {
    const worker = services.handOff?.worker;
    this.#services = services;
    this.lookout = new Lookout(services);
    this.readers = new Readers(services.store);
    this.#slots = worker && new Slots(worker.concurrency);
    if (worker) this.#unsubscribe = services.store.subscribe(() => this.sweep());
  }

  get driving(): number {
    return this.#driven.size;
  }

  /** A worker that takes up no more executions. */
  get retired(): boolean {
    return this.#slots?.closed ?? false;
  }

  /** Resolves when all that this worker drives has come to rest. */
  async retire(): Promise<void> {
    this.#slots?.close();
    await Promise.allSettled(this.#adopting.values());
    this.sweep();
    await Promise.allSettled(this.#unfinished);
  }

  get closed(): boolean {
    return this.#closed;
  }

  driven(id: string): Driven | undefined {
    return this.#driven.get(id);
  }

  /** `first` are records that a new execution begins with. */
  drive(ownership: Ownership, first: readonly JournalRecord[] = []): Driven {
    const { state } = ownership;
    this.#unsubscribe ??= this.#services.store.subscribe(() => this.sweep());
    const listeners = new Set<RecordListener>();
    let setAside: (error: PawlError) => void = () => {};
    const drive = new (state.ended ? RollbackDrive : Drive)(this.#services, ownership, {
      committed: (record, position) => {
        for (const listener of listeners) listener(state, record, position);
        const { observer } = this.#services;
        const event = observer && eventOf(state, record, position);
        if (event) observer(event);
      },
      trouble: (error) => setAside(setAsideError(state.id, error)),
    });
    for (const record of first) drive.journal.add(record);
    if (this.#closed) drive.leave();
    const over = traceExecution(state, () => drive.run()).finally(() => {
      this.#driven.delete(state.id);
      this.#unfinished.delete(over);
      this.#slots?.give();
    });
    // A decision may have landed while the pause was being committed.
    over.then(() => (!state.ended || state.rollback) && this.sweep()).catch(() => {});
    // After a fault that is no takeover, whoever can mend it must be able to take the execution.
    over.catch(() => this.#services.store.release(state.id, ownership.epoch)).catch(() => {});
    const done = new Promise<void>((resolve, reject) => {
      setAside = reject;
      over.then(resolve, reject);
    });
    done.catch(() => {});
    const driven = { drive, listeners, done };
    this.#driven.set(state.id, driven);
    this.#unfinished.add(over);
    return driven;
  }

  /** Whether another engine holds a live lease on it. */
  isOwnedElsewhere({ owner }: IndexEntry): boolean {
    return owner !== undefined && owner !== this.#services.lease.owner && !isKnownDead(owner);
  }

  /** Running, with no live process at work on it. */
  isOrphaned(entry: IndexEntry): boolean {
    return entry.status === "running" && !this.#driven.has(entry.id) && !this.isOwnedElsewhere(entry);
  }

  /** Drives a running execution here, unless another engine owns it or it turns out to be at rest. */
  adopt(entry: IndexEntry): Promise<Driven | undefined> {
    const { id } = entry;
    const driven = this.#driven.get(id);
    if (driven || this.#closed || this.isOwnedElsewhere(entry)) return Promise.resolve(driven);
    let adopting = this.#adopting.get(id);
    if (!adopting) {
      adopting = this.#acquireInTurn(entry).finally(() => this.#adopting.delete(id));
      this.#adopting.set(id, adopting);
    }
    return adopting;
  }

  /** Refuses an execution that this engine would ruin for want of a connector. */
  checkConnectors(state: ExecutionState): void {
    if (state.stop || state.closing) return;
    const needed = new Set(
      state.calls.filter(isOpen).map(({ request }) => request.type === "call" && request.connector),
    );
    const missing = state.start.connectors.find(
      ({ name, global }) =>
        !this.#services.connectors.has(name) &&
        (needed.has(name) || (!state.pins.has(name) && state.start.source.includes(`${global}.`))),
    );
    if (!missing) return;
    throw new PawlError("connector_missing", `Execution ${state.id} needs the connector "${missing.name}".`, {
      hint: "Carry it on with the config or the program that started it, or cancel it.",
    });
  }

  /** Looks for decisions and cancels on the executions that this engine owns. */
  sweep(): void {
    if (this.#closed || !this.#unsubscribe) return;
    if (this.#sweep !== "idle") {
      this.#sweep = "again";
      return;
    }
    this.#sweep = "running";
    const { clock } = this.#services;
    void this.#sweepOnce()
      .catch(() => clock.after(1000, () => this.sweep(), { background: true }))
      .finally(() => {
        const again = this.#sweep === "again";
        this.#sweep = "idle";
        if (again) this.sweep();
      });
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#unsubscribe?.();
    this.#slots?.close();
    this.lookout.close();
    await Promise.allSettled(this.#adopting.values());
    for (const { drive } of this.#driven.values()) {
      drive.leave();
      drive.journal.stopRetrying();
    }
    await Promise.allSettled(this.#unfinished);
    this.#services.held.abort();
    await this.#services.lease.resign();
  }

  async #sweepOnce(): Promise<void> {
    const { store, lease } = this.#services;
    for (const entry of await store.list({ owner: lease.owner, status: ["running"], limit: SWEEP_LIMIT })) {
      const journal = this.#driven.get(entry.id)?.drive.journal;
      const release = (): Promise<void> => store.release(entry.id, entry.epoch);
      if (journal) {
        if (entry.length > journal.length) journal.sync().catch(() => {});
      } else if (this.retired) await release();
      else {
        // One that cannot be taken up here is let go, so that whoever decided finds out why.
        const adopted = this.adopt(entry).catch(release);
        // The wait for a slot must not hold back a cancel of the execution that fills it.
        if (this.#slots) adopted.catch(() => {});
        else await adopted;
      }
    }
  }

  /** An execution that is only to be ended needs none of its values, so a damaged artifact cannot prevent a cancel. */
  async #restore({ state, records: all }: JournalReader, from: number): Promise<void> {
    const records = all.slice(from);
    if (state.ended) await restore(this.#services, state.id, records);
    else if (!state.stop) await prepareReplay(this.#services, state, records);
  }

  async #acquireInTurn(entry: IndexEntry): Promise<Driven | undefined> {
    if (this.#slots && !(await this.#slots.take())) return undefined;
    let driven: Driven | undefined;
    try {
      driven = await this.#acquire(entry);
      return driven;
    } finally {
      if (!driven) this.#slots?.give();
    }
  }

  async #acquire({ id, owner }: IndexEntry): Promise<Driven | undefined> {
    const { store, lease } = this.#services;
    const reader = await this.readers.open(id);
    if (statusOf(reader.state) !== "running") return undefined;
    this.checkConnectors(reader.state);
    await this.#restore(reader, 0);
    const checked = reader.length;
    const term = await lease.hold();
    const epoch = await store.acquire(id, lease.owner, owner);
    if (epoch === undefined) return undefined;
    await reader.refresh();
    await this.#restore(reader, checked);
    const { state, length } = reader;
    if (statusOf(state) === "running") return this.drive({ state, length, epoch, term });
    await store.release(id, epoch);
    return undefined;
  }
}

function setAsideError(id: string, error: PawlError): PawlError {
  const hint = `Nothing committed is lost. Once the store works again, resume execution ${id}; do not run the program anew.`;
  return new PawlError(error.code, error.message, { hint: `${error.hint ?? ""} ${hint}`.trim(), cause: error });
}
