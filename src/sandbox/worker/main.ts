// The entry point of a worker thread. The build bundles it into one file, beside the engine and the image.
import { readFileSync } from "node:fs";
import { workerData } from "node:worker_threads";
import type { Command } from "../protocol.ts";
import type { ThreadData } from "../thread-transport.ts";
import { TurnBoard } from "../turn-board.ts";
import { readImage } from "./image.ts";
import { Linger } from "./linger.ts";
import { serve } from "./server.ts";

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const { port, board }: ThreadData = workerData;
const read = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));
const blueprint = { wasm: new WebAssembly.Module(read("quickjs.wasm")), ...readImage(read("guest.image")) };

const handle = serve(blueprint, new TurnBoard(board), (report) => port.postMessage(report));
const linger = new Linger<Command>(port);

port.on("message", (first: Command) => {
  // Only so many in a row: a VM that is being made needs the event loop.
  let command: Command | undefined = first;
  for (let count = 1; command; count++) {
    handle(command);
    command = command.type === "deliver" && count < 64 ? linger.next() : undefined;
  }
});
