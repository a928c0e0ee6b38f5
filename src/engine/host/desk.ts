import type { Execution } from "../../api/execution.ts";
import type { DecisionOptions } from "../../api/runtime.ts";
import { PawlError } from "../../errors.ts";
import { Housekeeping } from "../lifecycle/housekeeping.ts";
import type { Services } from "../services.ts";
import { executionOf } from "../views/execution.ts";
import { Follower } from "./follower.ts";
import { type Driven, Host } from "./host.ts";
import { findId, JournalReader } from "./journal-reader.ts";
import { requestCancel } from "./requests.ts";

/** What every method of the runtime begins and ends with: finding an execution, and following it to its rest. */
export class Desk {
  readonly services: Services;
  readonly host: Host;
  readonly housekeeping: Housekeeping;
  #closing: Promise<void> | undefined;

  constructor(services: Services) {
    this.services = services;
    this.host = new Host(services);
    this.housekeeping = new Housekeeping(services, this.host);
  }

  checkOpen(): void {
    if (this.#closing) throw new PawlError("closed", "The runtime is closed.", { hint: "Create a new one." });
  }

  async read(prefix: string): Promise<JournalReader> {
    this.checkOpen();
    const { store } = this.services;
    return JournalReader.open(store, await findId(store, prefix));
  }

  /** Reads an execution, lets `act` record what is wanted of it, and follows it from there. */
  async carryOn(
    prefix: string,
    options: DecisionOptions,
    act?: (reader: JournalReader) => Promise<void>,
  ): Promise<Execution> {
    const reader = await this.read(prefix);
    const { state, length } = reader;
    return this.host.readers.lend(reader, async () => {
      await act?.(reader);
      return this.follow(state.id, length, options);
    });
  }

  /** Events are told from the record after `cursor` on. */
  async follow(id: string, cursor: number, options: DecisionOptions, started?: Driven): Promise<Execution> {
    const { services, host } = this;
    const { signal, by } = options;
    const onEvent = announce({ id, cursor }, options, started !== undefined);
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => {
      cancelling = requestCancel(services, host, id, by);
      cancelling.catch(() => {});
    };
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel, { once: true });
    try {
      const follower = new Follower(services, host, id, cursor, onEvent);
      const state = await follower.untilRest(started);
      if (!cancelling || state.ended) return await executionOf(services, state);
      await cancelling;
      return await executionOf(services, await follower.untilRest());
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  close(): Promise<void> {
    this.#closing ??= Promise.all([this.housekeeping.close(), this.host.close()]).then(async () => {
      await Promise.all([this.services.shapes.saved(), this.services.preflight?.close()]);
    });
    return this.#closing;
  }
}

/** Calls `onAccepted`, and gives the listener to follow with. A new execution is on disk only at its first event. */
function announce(
  accepted: { id: string; cursor: number },
  { onAccepted, onEvent }: DecisionOptions,
  isNew: boolean,
): DecisionOptions["onEvent"] {
  if (!isNew) onAccepted?.(accepted);
  if (!isNew || !onAccepted) return onEvent;
  return (event) => {
    if (event.cursor === 1) onAccepted(accepted);
    return onEvent?.(event);
  };
}
