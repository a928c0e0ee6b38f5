#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { createWorkerExecutor } from "../sandbox/worker-executor.ts";

const args = process.argv.slice(2);

// Not for people, so no help lists it: a remote executor starts it. It ends the process itself.
if (args[0] === "sandbox-server") await (await import("../sandbox/remote/server.ts")).serveSandbox();

// Starting the sandbox's thread is the slowest step of a run, so it overlaps with loading everything else.
const executor = createWorkerExecutor({ ownsProcess: true });
if (["run", "approve", "resume", "resolve", "retry"].includes(args[0] ?? "")) executor.versions().catch(() => {});

const { runCommandLine } = await import("./program.ts");
await runCommandLine(args, { executor, script: fileURLToPath(import.meta.url) });
