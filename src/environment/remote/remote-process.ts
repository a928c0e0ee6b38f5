import * as z from "zod/mini";
import { messageOf, PawlError } from "../../errors.ts";
import { pending } from "../../waiting/promises.ts";
import type { ChildProcess, SpawnOptions } from "../process.ts";
import { MIB, toBase64, weightOf } from "../wire/message.ts";
import { createPool } from "../wire/pool.ts";
import type { Connection } from "./connection.ts";
import { EventOrder, outputEvent, type ProcessEvent, retained } from "./event-order.ts";
import { type Peer, parseAnswer } from "./handshake.ts";
import { type Requests, unsupported } from "./requests.ts";

const WRITE_BYTES = 64 * 1024;
/** A fraction of the server's window, so that a process is not held up while an acknowledgement travels. */
const ACKNOWLEDGE_AT = MIB / 8;
/** Output that waits for a slow reader, from a server that cannot slow the process. */
const MAX_WAITING = 256 * MIB;

const numbered = z.object({ seq: z.int() });
const exitEvent = z.object({ seq: z.int(), exitCode: z.int() });
const written = z.object({ status: z.string() });

export interface RemoteProcess {
  child: ChildProcess;
  notification(method: string, params: unknown): void;
  /** Fetches the events that a drop made it miss. */
  catchUp(): Promise<void>;
  lose(why: string): void;
}

interface Setting {
  processId: string;
  connection: Connection;
  requests: Requests;
  peer: Peer;
  onOutput: SpawnOptions["onOutput"];
}

export function createRemoteProcess({ processId, connection, requests, peer, onOutput }: Setting): RemoteProcess {
  const exited = pending<number>();
  const closed = pending<number>();
  const inOrder = createPool(1);
  const inputInOrder = createPool(1);
  let exitCode: number | undefined;
  /** No more events will come. */
  let over = false;
  let waiting = 0;
  let unacknowledged = 0;
  let writes = 0;

  async function deliver(event: ProcessEvent, seq: number, weight: number): Promise<void> {
    try {
      if (event.kind === "output") await onOutput(event.stream, event.chunk);
    } catch {
      // The reader's failure is its own, and the process carries on.
    }
    waiting -= weight;
    unacknowledged += weight;
    if (peer.extended && (unacknowledged >= ACKNOWLEDGE_AT || event.kind === "closed")) {
      unacknowledged = 0;
      requests.repeatable("pawl/acknowledge", { processId, seq }).catch(() => {});
    }
    if (event.kind === "closed" && exitCode !== undefined) closed.resolve(exitCode);
  }

  const order = new EventOrder((event, seq) => {
    if (over) return;
    if (event.kind === "exited") {
      exitCode = event.exitCode;
      exited.resolve(exitCode);
    } else if (event.kind === "closed") {
      if (exitCode === undefined) return lose("a process closed with no exit code");
      over = true;
    }
    const weight = weightOf(event.kind === "output" ? event.chunk.length : 0);
    waiting += weight;
    if (waiting > MAX_WAITING) return lose("a process's output came faster than it was read");
    void inOrder(() => deliver(event, seq, weight));
  });

  function lose(why: string): void {
    if (over) return;
    over = true;
    requests.repeatable("process/terminate", { processId }).catch(() => {});
    const error = connection.lost(why);
    exited.reject(error);
    void inOrder(async () => closed.reject(error));
  }

  async function write(data: Uint8Array): Promise<void> {
    let at = 0;
    do {
      const params = { processId, chunk: toBase64(data.subarray(at, at + WRITE_BYTES)), writeId: String(writes++) };
      const status = over ? "over" : parseAnswer(written, await requests.repeatable("process/write", params)).status;
      if (status !== "accepted") throw new PawlError("stdin_closed", "The process takes no more input.");
      at += WRITE_BYTES;
    } while (at < data.length);
  }

  const { features } = peer.info;
  const child: ChildProcess = {
    exited: exited.promise,
    closed: closed.promise,
    write(data) {
      const copy = Buffer.from(data);
      return inputInOrder(() => write(copy));
    },
    async closeStdin() {
      if (!features.closeStdin) throw unsupported("close the input of a process");
      await inputInOrder(async () => over || requests.repeatable("pawl/closeStdin", { processId }));
    },
    async resize(rows, columns) {
      if (!features.resize) throw unsupported("resize a terminal");
      if (!over) await requests.repeatable("pawl/resize", { processId, rows, columns });
    },
    async signal(signal) {
      if (signal !== "SIGINT" && !features.signals) throw unsupported(`send ${signal}`);
      if (over) return;
      if (signal === "SIGINT") await requests.once("process/signal", { processId, signal: "interrupt" });
      else await requests.once("pawl/signal", { processId, signal });
    },
    async kill() {
      if (!over) await requests.repeatable("process/terminate", { processId });
    },
  };

  return {
    child,
    lose,
    notification(method, params) {
      try {
        if (method === "process/output") {
          const { seq, ...output } = parseAnswer(outputEvent, params);
          order.add(seq, { kind: "output", ...output });
        } else if (method === "process/exited") {
          const { seq, ...exit } = parseAnswer(exitEvent, params);
          order.add(seq, { kind: "exited", ...exit });
        } else if (method === "process/closed") order.add(parseAnswer(numbered, params).seq, { kind: "closed" });
      } catch (thrown) {
        lose(messageOf(thrown));
      }
    },
    async catchUp() {
      const channel = connection.current?.channel;
      if (over || !channel) return;
      try {
        const params = { processId, afterSeq: order.passed };
        if (peer.extended) await channel.request("pawl/replay", params);
        else if (!order.merge(parseAnswer(retained, await channel.request("process/read", params)))) {
          lose("the server did not keep all that a process wrote while the connection was down");
        }
      } catch (thrown) {
        // After another drop, the next connection tries again.
        if (channel.isOpen) lose(`a process could not be resumed (${messageOf(thrown)})`);
      }
    },
  };
}
