import { type Pending, pending } from "../../waiting/promises.ts";
import type { Link } from "../wire/link.ts";
import { CODE, MAX_MESSAGE_BYTES, parseMessage, tooManyValues, WireError } from "../wire/message.ts";
import type { Dialer } from "./dial.ts";

/** The connection ended before the answer came. */
export class Dropped extends Error {}

interface ChannelEvents {
  notification(method: string, params: unknown): void;
  dropped(channel: Channel, reason: string): void;
}

/** Requests and their answers on one connection. */
export class Channel {
  readonly #waiting = new Map<number | string, Pending<unknown>>();
  readonly #events: ChannelEvents;
  readonly #abort = new AbortController();
  #link: Link | undefined;
  #nextId = 1;
  #dropped: Dropped | undefined;

  constructor(events: ChannelEvents) {
    this.#events = events;
  }

  get isOpen(): boolean {
    return this.#link !== undefined && !this.#dropped;
  }

  async open(dialer: Dialer): Promise<void> {
    const receiver = { message: this.#receive.bind(this), closed: this.drop.bind(this) };
    this.#link = await dialer.dial(receiver, this.#abort.signal);
    if (this.#dropped) this.#link.close();
  }

  /** Rejects with a `WireError` or with `Dropped`. */
  request(method: string, params: object): Promise<unknown> {
    if (this.#dropped) return Promise.reject(this.#dropped);
    const id = this.#nextId++;
    const text = JSON.stringify({ id, method, params });
    if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES || tooManyValues(text)) {
      const pawl = { code: "too_large", hint: "Pass large data in a file or on stdin." };
      return Promise.reject(new WireError(CODE.invalidRequest, "The request is too large for one message.", { pawl }));
    }
    const answer = pending<unknown>();
    this.#waiting.set(id, answer);
    void this.#link?.send(text);
    return answer.promise;
  }

  notify(method: string): void {
    void this.#link?.send({ method, params: {} });
  }

  drop(reason: string): void {
    if (this.#dropped) return;
    this.#dropped = new Dropped(reason);
    if (this.#link) this.#link.close();
    else this.#abort.abort();
    this.#events.dropped(this, reason);
    for (const answer of this.#waiting.values()) answer.reject(this.#dropped);
    this.#waiting.clear();
  }

  #receive(text: string | undefined): void {
    if (text === undefined) this.drop("it sent a message of over 64 MiB");
    const message = parseMessage(text ?? "");
    // A login script can print on the stream before the server starts.
    if (!message) return;
    const { id, method, error } = message;
    if (method !== undefined) {
      if (id === undefined) this.#events.notification(method, message.params);
      else
        void this.#link?.send({ id, error: { code: CODE.unknownMethod, message: "This client takes no requests." } });
      return;
    }
    // It could not read a request, and cannot say which. That one would wait for ever.
    if (id === -1 && error) this.drop(`it could not read a request: ${error.message}`);
    const answer = this.#waiting.get(id ?? "");
    this.#waiting.delete(id ?? "");
    if (error) answer?.reject(new WireError(error.code, error.message, error.data));
    else answer?.resolve(message.result);
  }
}
