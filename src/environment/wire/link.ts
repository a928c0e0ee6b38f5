import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { WebSocket } from "ws";
import { MAX_MESSAGE_BYTES } from "./message.ts";

/** One connection, which carries whole messages. */
export interface Link {
  /** Resolves once the message has left this process, or never will. */
  send(message: object | string): Promise<void>;
  /** Bytes that wait to leave. */
  backlog(): number;
  /** At once. Nothing is received afterwards. */
  close(): void;
}

export interface Receiver {
  /** Undefined stands for a message that was over the limit. */
  message(text: string | undefined): void;
  /** Called once, unless this end closed it. */
  closed(reason: string): void;
}

export const HEARTBEAT_MS = 5000;

const textOf = (message: object | string): string => (typeof message === "string" ? message : JSON.stringify(message));

/** Gives the peer up after `patience` beats in which no byte came from it. @internal */
export function webSocketLink(
  socket: WebSocket,
  tcp: Pick<Socket, "bytesRead">,
  receiver: Receiver,
  { beatMs, patience }: { beatMs: number; patience: number },
): Link {
  let open = true;
  let heard = tcp.bytesRead;
  let silent = 0;
  const heartbeat = setInterval(() => {
    silent = tcp.bytesRead === heard ? silent + 1 : 0;
    heard = tcp.bytesRead;
    if (silent < patience) return socket.ping();
    end("the peer fell silent");
    socket.terminate();
  }, beatMs).unref();

  function end(reason?: string): void {
    if (!open) return;
    open = false;
    clearInterval(heartbeat);
    if (reason !== undefined) receiver.closed(reason);
  }
  socket.on("message", (data) => open && receiver.message(data.toString()));
  // The library itself closes the socket after an error, with a code that tells the peer why.
  socket.on("error", (error) => end(error.message));
  socket.on("close", () => end("the connection was closed"));
  return {
    send: (message) => new Promise((resolve) => socket.send(textOf(message), () => resolve())),
    backlog: () => socket.bufferedAmount,
    close() {
      if (open) socket.terminate();
      end();
    },
  };
}

/** One message a line. */
export function streamLink(input: Readable, output: Writable, receiver: Receiver): Link {
  let open = true;
  let parts: Buffer[] = [];
  let size = 0;

  function take(part: Buffer): void {
    size += part.length;
    if (size <= MAX_MESSAGE_BYTES) parts.push(part);
    else parts = [];
  }
  function endLine(): void {
    const text = size > MAX_MESSAGE_BYTES ? undefined : Buffer.concat(parts).toString().trim();
    parts = [];
    size = 0;
    if (open && text !== "") receiver.message(text);
  }
  function end(reason: string): void {
    if (!open) return;
    open = false;
    receiver.closed(reason);
  }
  input.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let stop = chunk.indexOf(10); stop >= 0; stop = chunk.indexOf(10, start)) {
      take(chunk.subarray(start, stop));
      endLine();
      start = stop + 1;
    }
    if (start < chunk.length) take(chunk.subarray(start));
  });
  input.on("end", () => {
    endLine();
    end("its output ended");
  });
  input.on("error", (error) => end(error.message));
  output.on("error", (error) => end(error.message));
  return {
    send: (message) => new Promise((resolve) => output.write(`${textOf(message)}\n`, () => resolve())),
    backlog: () => output.writableLength,
    close() {
      open = false;
      output.end();
    },
  };
}
