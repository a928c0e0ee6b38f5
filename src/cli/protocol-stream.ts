import { Writable } from "node:stream";
import type { Output } from "./output.ts";

/** The real stdout, which nothing else in this process can reach. */
export function protocolStream(output: Output): Writable {
  return new Writable({
    write(chunk: Uint8Array, _encoding, done) {
      output.writeOut(chunk);
      void output.keepPace().then((open) => done(open ? null : new Error("The client has stopped reading.")));
    },
  }).setMaxListeners(0);
}
