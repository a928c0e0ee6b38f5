import { Console } from "node:console";
import { writeSync } from "node:fs";
import type { Hello, Reply } from "../protocol.ts";

const [OUT, ERR] = [4, 5];
const pause = new Int32Array(new SharedArrayBuffer(4));
const { stringify } = JSON;

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(descriptor, bytes, at);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(pause, 0, 0, 0.2);
    }
  }
}

type Done = (error?: Error) => void;

/** Output that is queued would come after its cell's reply, and a loop that prints would fill the memory with it. */
export function unbufferOutput(): void {
  const streams: (NodeJS.WriteStream & { fd: number })[] = [process.stdout, process.stderr];
  for (const stream of streams) {
    stream.write = (chunk: string | Uint8Array, encoding?: BufferEncoding | Done, done?: Done): boolean => {
      const isNamed = typeof encoding === "string";
      writeAll(stream.fd, typeof chunk === "string" ? Buffer.from(chunk, isNamed ? encoding : "utf8") : chunk);
      const callback = typeof encoding === "function" ? encoding : done;
      if (callback) process.nextTick(callback);
      return true;
    };
    // Ending a socket shuts down every copy of its descriptor, and no reply could follow.
    stream.end = (...given: unknown[]): typeof stream => {
      const [chunk, encoding] = given.filter((each) => typeof each !== "function");
      if (chunk) stream.write(chunk as string, encoding as BufferEncoding);
      const done = given.find((each) => typeof each === "function");
      if (done) stream.once("finish", done as Done);
      process.nextTick(() => stream.emit("finish"));
      return stream;
    };
  }
  // The usual console passes a callback with each write, and those pile up for as long as a loop runs.
  Object.assign(console, new Console({ stdout: process.stdout, stderr: process.stderr, ignoreErrors: false }));
}

export function sendReply({ marker, pieceBytes }: Hello, reply: Reply): void {
  writeAll(ERR, Buffer.from(`${marker}.\n`));
  const message = Buffer.from(stringify(reply));
  for (let start = 0; start < message.length; start += pieceBytes) {
    const head = Buffer.from(marker + (start + pieceBytes < message.length ? "+" : "."));
    writeAll(OUT, Buffer.concat([head, message.subarray(start, start + pieceBytes), Buffer.from("\n")]));
  }
}
