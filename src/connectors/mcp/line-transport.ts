import { isJSONRPCResponse, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { createLineReader } from "../../environment/output/line-reader.ts";
import { isRecord } from "../../values/is-record.ts";
import type { Wire } from "./connection.ts";
import { MAX_MESSAGE_BYTES } from "./options.ts";
import { TOO_LARGE, UNREADABLE, Unanswered } from "./unanswered.ts";

const STDERR_CHARS = 64 * 1024;

/** A server that is a process, wherever it runs: one message a line. */
export abstract class LineTransport implements Transport, Wire {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  ending: string | undefined;
  /** The SDK knows a stdio transport by its having `stderr` and `pid`. */
  stderr = "";
  pid: number | undefined;
  /** Whether it went away before it was asked to. */
  died = false;

  protected readonly unanswered: Unanswered = new Unanswered();
  protected closing: Promise<void> | undefined;
  /** Takes the server's output. */
  protected readonly read: (chunk: Buffer) => void = createLineReader(MAX_MESSAGE_BYTES, {
    line: (text) => this.#receive(text),
    oversized: (head, tail) => {
      const id = answeredId(head, tail);
      if (id !== undefined) this.unanswered.settle(id, new Error(TOO_LARGE));
      else if (head.startsWith("{") && !head.includes('"method"')) this.unanswered.failAll(TOO_LARGE);
    },
  });

  abstract start(): Promise<void>;
  abstract send(message: JSONRPCMessage): Promise<void>;
  /** Ends the process, and lets the last of its output be read. */
  protected abstract endProcess(): Promise<void>;

  close(): Promise<void> {
    this.ending ??= "its connection was closed";
    this.closing ??= this.#shutDown();
    return this.closing;
  }

  protected lose(): void {
    this.died ||= this.closing === undefined;
    void this.close();
  }

  protected noteStderr(text: string): void {
    this.stderr = (this.stderr + text).slice(-STDERR_CHARS);
  }

  /** Passes over whatever is not JSON-RPC: servers print banners and logs to stdout too. */
  #receive(line: string): void {
    const text = line.trim();
    if (!text.startsWith("{")) return;
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch {
      this.unanswered.settle(answeredId(text.slice(0, 256), text.slice(-256)), new Error(UNREADABLE));
      return;
    }
    if (!isRecord(message) || message.jsonrpc !== "2.0") return;
    if (!("method" in message)) {
      this.unanswered.settle(message.id, isJSONRPCResponse(message) ? undefined : new Error(UNREADABLE));
    }
    // The SDK checks each message's shape again before it acts on it.
    this.onmessage?.(message as JSONRPCMessage);
  }

  async #shutDown(): Promise<void> {
    await this.endProcess();
    await this.unanswered.abandon(this.ending);
    this.onclose?.();
  }
}

/** The id of a response that cannot be parsed. Servers write it before the result or at the very end. */
function answeredId(head: string, tail: string): string | undefined {
  const bare = (text: string): string => text.replace(/\s/g, "").replace(/"jsonrpc":"2\.0",|,"jsonrpc":"2\.0"/, "");
  const opening = /^\{(?:"id":(\d+),)?"(?:result|error)":/.exec(bare(head));
  return opening ? (opening[1] ?? /,"id":(\d+)\}$/.exec(bare(tail))?.[1]) : undefined;
}
