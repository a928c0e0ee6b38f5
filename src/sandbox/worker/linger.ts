import { availableParallelism } from "node:os";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { monotonicMs } from "../turn-board.ts";

const PATIENCE_MS = 0.15;
const MAX_SKIPS = 64;

/**
 * Waking a thread that has gone to sleep costs more than a whole short turn, so the worker watches its port for a
 * moment before it sleeps. Where that does not pay, with slow tools or busy cores, it is tried less and less often.
 */
export class Linger<Message> {
  readonly #port: MessagePort;
  #backoff = 0;
  #skips = availableParallelism() > 1 ? 0 : Number.POSITIVE_INFINITY;

  constructor(port: MessagePort) {
    this.#port = port;
  }

  /** The next message, if it comes at once. */
  next(): Message | undefined {
    if (this.#skips-- > 0) return undefined;
    const until = monotonicMs() + PATIENCE_MS;
    do {
      const received = receiveMessageOnPort(this.#port);
      if (received) {
        this.#backoff = 0;
        return received.message;
      }
    } while (monotonicMs() < until);
    this.#skips = this.#backoff;
    this.#backoff = Math.min(MAX_SKIPS, this.#backoff * 2 + 1);
    return undefined;
  }
}
