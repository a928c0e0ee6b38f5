#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { createWorkerExecutor } from "../sandbox/worker-executor.ts";

// By default V8 starts to optimize QuickJS during even an empty program, and the exit then waits about 100 ms for it.
// With this budget it starts only once a program has done some real computing.
setFlagsFromString("--wasm-tiering-budget=100000000");

const args = process.argv.slice(2);

// Starting the sandbox's thread is the slowest step of a run, so it overlaps with loading everything else.
const executor = createWorkerExecutor();
if (["run", "approve", "resume", "resolve"].includes(args[0] ?? "")) executor.versions().catch(() => {});

const { runCommandLine } = await import("./program.ts");
await runCommandLine(args, { executor, script: fileURLToPath(import.meta.url) });
