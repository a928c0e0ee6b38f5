import type { ChildProcess } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isJSONRPCResponse, type JSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import type { Wire } from "./connection.ts";
import { NotSent } from "./failure.ts";
import { createLineReader } from "./line-reader.ts";
import { MAX_MESSAGE_BYTES, type StdioServer } from "./options.ts";
import { endProcessTree, signal } from "./process-tree.ts";
import { isRecord } from "./result.ts";
import { TOO_LARGE, UNREADABLE, Unanswered } from "./unanswered.ts";

const STDERR_CHARS = 64 * 1024;
const DRAIN_MS = 500;
const ALSO_INHERITED = ["LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "TZ"];

/** A child server. Unlike the SDK's transport it has its own process group, and tells an unsent request from a lost one. */
export class StdioTransport implements Transport, Wire {
  static readonly #running = new Set<StdioTransport>();

  static {
    // A host that exits without closing leaves no idle server behind. A busy one may finish its write.
    process.once("exit", () => {
      for (const transport of StdioTransport.#running) {
        if (transport.pid !== undefined && transport.#unanswered.size === 0) signal(-transport.pid, "SIGTERM");
      }
    });
  }

  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  ending: string | undefined;
  /** The SDK knows a stdio transport by its having `stderr` and `pid`. */
  stderr = "";
  pid: number | undefined;
  /** Whether it went away before it was asked to. */
  died = false;

  readonly #server: StdioServer;
  readonly #unanswered = new Unanswered();
  #child: ChildProcess | undefined;
  #drained: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(server: StdioServer) {
    this.#server = server;
  }

  async start(): Promise<void> {
    const { command, args = [], env, cwd } = this.#server;
    if (this.#closing) throw new NotSent("it was closed");
    if (cwd !== undefined && !existsSync(cwd)) throw new NotSent(`its working folder ${cwd} does not exist`);
    const inherited = Object.fromEntries(ALSO_INHERITED.map((name) => [name, process.env[name]]));
    const child = spawn(command, args, {
      cwd,
      env: { ...getDefaultEnvironment(), ...inherited, ...env },
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    this.#child = child;
    this.pid = child.pid;
    StdioTransport.#running.add(this);
    this.#watch(child);
    await new Promise<void>((resolve, reject) => {
      child.once("spawn", resolve).on("error", (error: NodeJS.ErrnoException) => {
        const fault = error.code === "ENOENT" ? "was not found" : `could not be run (${error.code})`;
        reject(new NotSent(`the command ${JSON.stringify(command)} ${fault}`));
      });
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const input = this.#child?.stdin;
    if (this.ending !== undefined || !input?.writable) throw new NotSent(this.ending ?? "it has closed its input");
    const line = `${JSON.stringify(message)}\n`;
    const request = this.#unanswered.sending(message);
    // Queued lines are written together, and then an error does not say which of them got through.
    const alone = input.writableLength === 0;
    input.write(line, (error?: NodeJS.ErrnoException | null) => {
      if (error?.code !== "EPIPE" || !alone || request === undefined) return;
      this.#lose();
      this.#unanswered.settle(request.id, new NotSent("it has closed its input"));
    });
    await request?.settled;
  }

  close(): Promise<void> {
    this.ending ??= "its connection was closed";
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  #lose(): void {
    this.died ||= this.#closing === undefined;
    void this.close();
  }

  #watch(child: ChildProcess): void {
    const read = createLineReader(MAX_MESSAGE_BYTES, {
      line: (text) => this.#receive(text),
      oversized: (head, tail) => {
        const id = answeredId(head, tail);
        if (id !== undefined) this.#unanswered.settle(id, new Error(TOO_LARGE));
        else if (head.startsWith("{") && !head.includes('"method"')) this.#unanswered.failAll(TOO_LARGE);
      },
    });
    const end = (): void => this.#lose();
    child.stdout?.on("data", read).on("error", end);
    child.stdout?.on("end", () => {
      read(Buffer.from("\n"));
      end();
    });
    child.stdin?.on("error", end);
    child.stderr?.setEncoding("utf8").on("error", end);
    child.stderr?.on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_CHARS);
    });
    this.#drained = new Promise((resolve) => child.once("close", resolve));
    child.once("exit", (code, name) => {
      this.ending = name ? `it was ended by ${name}` : `it exited with status ${code}`;
      end();
    });
  }

  /** Passes over whatever is not JSON-RPC: servers print banners and logs to stdout too. */
  #receive(line: string): void {
    const text = line.trim();
    if (!text.startsWith("{")) return;
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch {
      this.#unanswered.settle(answeredId(text.slice(0, 256), text.slice(-256)), new Error(UNREADABLE));
      return;
    }
    if (!isRecord(message) || message.jsonrpc !== "2.0") return;
    if (!("method" in message)) {
      this.#unanswered.settle(message.id, isJSONRPCResponse(message) ? undefined : new Error(UNREADABLE));
    }
    // The SDK checks each message's shape again before it acts on it.
    this.onmessage?.(message as JSONRPCMessage);
  }

  async #shutDown(): Promise<void> {
    const child = this.#child;
    if (child) {
      await endProcessTree(child);
      // An answer written just before the exit may still be in the pipe.
      const patience = new AbortController();
      await Promise.race([this.#drained, sleep(DRAIN_MS, undefined, { signal: patience.signal })]);
      patience.abort();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
      child.unref();
    }
    StdioTransport.#running.delete(this);
    await this.#unanswered.abandon(this.ending);
    this.onclose?.();
  }
}

/** The id of a response that cannot be parsed. Servers write it before the result or at the very end. */
function answeredId(head: string, tail: string): string | undefined {
  const bare = (text: string): string => text.replace(/\s/g, "").replace(/"jsonrpc":"2\.0",|,"jsonrpc":"2\.0"/, "");
  const opening = /^\{(?:"id":(\d+),)?"(?:result|error)":/.exec(bare(head));
  return opening ? (opening[1] ?? /,"id":(\d+)\}$/.exec(bare(tail))?.[1]) : undefined;
}
