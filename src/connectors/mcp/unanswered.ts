import { setImmediate } from "node:timers/promises";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/client";

export const TOO_LARGE = "its answer is larger than 64 MB";
export const UNREADABLE = "its answer could not be read";

/**
 * The requests on one transport that still wait for an answer. The SDK fails a request when its `send` rejects, so a
 * transport keeps that promise open, and can then fail one request whose answer will never come.
 */
export class Unanswered {
  readonly #waiting = new Map<RequestId, (error?: unknown) => void>();

  get size(): number {
    return this.#waiting.size;
  }

  /** Notes a message on its way out. For a request, gives its id and a promise that settles with it. */
  sending(message: JSONRPCMessage): { id: RequestId; settled: Promise<void> } | undefined {
    if (!("method" in message)) return undefined;
    if (message.method === "notifications/cancelled")
      this.settle(message.params?.requestId, new Error("it was aborted"));
    // A subscription is a request that is meant to stay open.
    if (!("id" in message) || message.method === "subscriptions/listen") return undefined;
    const settled = new Promise<void>((resolve, reject) => {
      this.#waiting.set(message.id, (error) => (error === undefined ? resolve() : reject(error)));
    });
    return { id: message.id, settled };
  }

  /** Does nothing unless that request is still waiting. */
  settle(id: unknown, error?: unknown): void {
    if (typeof id !== "string" && typeof id !== "number") return;
    // Some servers give a numeric id back as text.
    const key = this.#waiting.has(id) ? id : Number(id);
    this.#waiting.get(key)?.(error);
    this.#waiting.delete(key);
  }

  failAll(reason: string): void {
    for (const id of [...this.#waiting.keys()]) this.settle(id, new Error(reason));
  }

  /** Fails them all, and lets the SDK see why before it is told of the close and says only "Connection closed". */
  async abandon(reason = "its connection was closed"): Promise<void> {
    this.failAll(reason);
    await setImmediate();
  }
}
