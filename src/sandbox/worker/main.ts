// The entry point of a worker thread. The build bundles it into one file, beside the engine and the image.
import { readFileSync } from "node:fs";
import { workerData } from "node:worker_threads";
import type { ThreadData } from "../thread-transport.ts";
import { TurnBoard } from "../turn-board.ts";
import { readImage } from "./image.ts";
import { serve } from "./server.ts";

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const { port, board }: ThreadData = workerData;
const read = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));
const blueprint = { wasm: new WebAssembly.Module(read("quickjs.wasm")), ...readImage(read("guest.image")) };

port.on(
  "message",
  serve(blueprint, new TurnBoard(board), (report) => port.postMessage(report)),
);
