import type { FollowOptions } from "../../api/runtime.ts";
import { hasCode, PawlError } from "../../errors.ts";
import type { HandOff } from "../../journal/hand-off.ts";
import { type ExecutionState, statusOf } from "../../journal/state.ts";
import type { Services } from "../services.ts";
import { eventOf } from "../views/events.ts";
import { nextChange } from "./changes.ts";
import type { Driven, Host, RecordListener } from "./host.ts";
import { type JournalReader, notFound } from "./journal-reader.ts";

const PASSING_CODES = new Set(["store_busy", "store_failed", "store_unavailable", "store_unreachable"]);

/** Waits for one execution to pause or end, wherever it runs, and takes it over or hands it off. */
export class Follower {
  readonly #services: Services;
  readonly #host: Host;
  readonly #id: string;
  readonly #onEvent: FollowOptions["onEvent"];
  #cursor: number;
  #reader: JournalReader | undefined;

  /** Events are told from the record after `cursor` on. */
  constructor(services: Services, host: Host, id: string, cursor: number, onEvent: FollowOptions["onEvent"]) {
    this.#services = services;
    this.#host = host;
    this.#id = id;
    this.#cursor = cursor;
    this.#onEvent = onEvent;
  }

  async untilRest(started?: Driven): Promise<ExecutionState> {
    const host = this.#host;
    const { handOff } = this.#services;
    if (handOff) return this.#followElsewhere(handOff);
    let driven = started ?? host.driven(this.#id);
    for (;;) {
      const state = driven && (await this.#followHere(driven));
      if (state && statusOf(state) !== "running") return state;
      if (host.closed) throw closedUnder(this.#id);
      const entry = await this.#services.store.get(this.#id);
      if (!entry) throw notFound(this.#id);
      if (entry.status !== "running" || (this.#onEvent && entry.length > this.#cursor)) {
        const { state: stored } = await this.#catchUp();
        if (statusOf(stored) !== "running") return stored;
      }
      driven = entry.status === "running" ? await host.adopt(entry) : undefined;
      if (!driven) await nextChange(this.#services);
    }
  }

  async #followElsewhere(handOff: HandOff): Promise<ExecutionState> {
    const [host, id] = [this.#host, this.#id];
    const { state, length } = await this.#catchUp();
    if (statusOf(state) !== "running") return state;
    // The journal already says what is wanted, so the workers' sweep makes up for a failure here.
    handOff.enqueue({ id, length, queue: state.start.queue ?? handOff.queue }).catch(() => {});
    for (let seen = length; statusOf(state) === "running"; ) {
      await host.lookout.untilMoved(id, seen);
      if (host.closed) throw closedUnder(id);
      try {
        const entry = await this.#services.store.get(id);
        if (!entry) throw notFound(id);
        seen = entry.status === "running" && !this.#onEvent ? entry.length : (await this.#catchUp()).length;
      } catch (thrown) {
        if (!(thrown instanceof PawlError && PASSING_CODES.has(thrown.code))) throw thrown;
      }
    }
    return state;
  }

  async #followHere({ drive, listeners, done }: Driven): Promise<ExecutionState | undefined> {
    while (this.#onEvent && this.#cursor < drive.journal.length) await this.#catchUp();
    if (this.#onEvent) listeners.add(this.#tell);
    try {
      await done;
      return drive.journal.state;
    } catch (thrown) {
      if (hasCode(thrown, "fenced", "exists")) return undefined;
      throw thrown;
    } finally {
      listeners.delete(this.#tell);
    }
  }

  async #catchUp(): Promise<JournalReader> {
    if (this.#reader) await this.#reader.refresh();
    else this.#reader = await this.#host.readers.open(this.#id);
    const { state, records } = this.#reader;
    for (const record of this.#onEvent ? records.slice(this.#cursor) : []) this.#tell(state, record, this.#cursor + 1);
    return this.#reader;
  }

  readonly #tell: RecordListener = (state, record, position) => {
    if (position <= this.#cursor) return;
    this.#cursor = position;
    try {
      const event = eventOf(state, record, position);
      if (event) Promise.resolve(this.#onEvent?.(event)).catch(() => {});
    } catch {
      // A view must not disturb the execution that it watches.
    }
  };
}

function closedUnder(id: string): PawlError {
  return new PawlError("closed", `The runtime was closed before execution ${id} finished.`, {
    hint: `Carry it on with resume("${id}").`,
  });
}
