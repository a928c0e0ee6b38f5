import { hasCode, messageOf, PawlError } from "../../errors.ts";
import { pending } from "../../waiting/promises.ts";
import { createFrameReader, frame } from "./framing.ts";
import { clip, read, type Shape } from "./messages.ts";
import { type Patience, waitFor } from "./patience.ts";

export const REQUEST_MS = 30_000;

/** A stream of bytes to one adapter. */
export interface Link {
  write(bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

export interface LinkListener {
  onData(bytes: Uint8Array): void;
  onEnd(reason: PawlError): void;
}

export type OpenLink = (listener: LinkListener) => Promise<Link>;

export interface DapHandlers {
  onEvent?(event: string, body: unknown): void;
  /** Answers a reverse request with its body. A throw is sent as a refusal. */
  onRequest?(command: string, args: unknown): Promise<unknown>;
}

/** One connection to a debug adapter. */
export class DapClient {
  /** Resolves, with the reason, once no more messages will come. */
  readonly ended: Promise<PawlError>;
  readonly #handlers: DapHandlers;
  readonly #link: Promise<Link>;
  readonly #waiting = new Map<number, (answer: Shape<"envelope"> | PawlError) => void>();
  readonly #ending = pending<PawlError>();
  #endReason: PawlError | undefined;
  #seq = 0;

  /** If the link cannot be opened, requests reject with the reason. */
  constructor(open: OpenLink, handlers: DapHandlers = {}) {
    this.#handlers = handlers;
    this.ended = this.#ending.promise;
    const take = createFrameReader((message) => this.#receive(read("envelope", message)));
    this.#link = open({
      onData: (bytes) => {
        try {
          if (!this.#endReason) take(bytes);
        } catch (error) {
          this.#end(error);
          void this.close();
        }
      },
      onEnd: (reason) => this.#end(reason),
    });
    this.#link.catch((error: unknown) => this.#end(error));
  }

  /** Gives the response's body. Rejects with `debug_refused` if the adapter says no, else `timeout`, `aborted` or why it ended. */
  async request(command: string, args?: unknown, patience: Patience & { cancels?: boolean } = {}): Promise<unknown> {
    if (this.#endReason) throw this.#endReason;
    const { timeoutMs = REQUEST_MS, signal, cancels } = patience;
    const seq = ++this.#seq;
    const answered = new Promise<Shape<"envelope"> | PawlError>((resolve) => this.#waiting.set(seq, resolve));
    try {
      this.#send({ seq, type: "request", command, arguments: args ?? {} });
      const answer = await waitFor(answered, `the adapter's answer to ${command}`, { timeoutMs, signal });
      if (answer instanceof PawlError) throw answer;
      if (!answer.success) throw new PawlError("debug_refused", `${command} failed: ${refusalIn(answer)}`);
      return answer.body;
    } catch (error) {
      if (cancels && hasCode(error, "timeout", "aborted")) {
        this.#send({ seq: ++this.#seq, type: "request", command: "cancel", arguments: { requestId: seq } });
      }
      throw error;
    } finally {
      this.#waiting.delete(seq);
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    this.#end(new PawlError("adapter_ended", "The connection to the debug adapter was closed."));
    await this.#link.then((link) => link.close()).catch(() => {});
  }

  #send(message: object): void {
    const bytes = frame(message);
    // A write fails when the link is ending, and its end has the better reason.
    this.#link.then((link) => link.write(bytes)).catch(() => {});
  }

  #receive(message: Shape<"envelope">): void {
    if (message.type === "response") this.#waiting.get(message.request_seq ?? -1)?.(message);
    else if (message.type === "event") this.#handlers.onEvent?.(message.event ?? "", message.body);
    else if (message.type === "request") void this.#answer(message);
  }

  async #answer({ seq, command = "", arguments: args }: Shape<"envelope">): Promise<void> {
    let outcome: object;
    try {
      if (!this.#handlers.onRequest) throw new Error(`${command} is not supported.`);
      outcome = { success: true, body: await this.#handlers.onRequest(command, args) };
    } catch (error) {
      outcome = { success: false, message: messageOf(error) };
    }
    this.#send({ seq: ++this.#seq, type: "response", request_seq: seq, command, ...outcome });
  }

  #end(cause: unknown): void {
    if (this.#endReason) return;
    const reason = cause instanceof PawlError ? cause : new PawlError("adapter_ended", messageOf(cause), { cause });
    this.#endReason = reason;
    for (const settle of this.#waiting.values()) settle(reason);
    this.#ending.resolve(reason);
  }
}

function refusalIn({ message, body }: Shape<"envelope">): string {
  const { format, variables } = read("failure", body).error ?? {};
  const detail = format?.replace(/\{(\w+)\}/g, (whole, name: string) => variables?.[name] ?? whole);
  return clip((detail ?? message ?? "the adapter gave no reason").trim(), 4000);
}
