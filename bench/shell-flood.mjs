// Runs one command that prints a great deal, and prints how long that took and how far it raised the peak of memory.
import { ok } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createLocalEnvironment } from "../dist/environment.js";
import { Shell } from "../dist/workspace.js";

const [root, command] = process.argv.slice(2);
const environment = createLocalEnvironment();
const shell = new Shell({ environment, root });
await shell.execute(":");

const before = process.memoryUsage.rss();
let start = performance.now();
const { stdout, exitCode, truncated } = await shell.execute(command);
const ms = performance.now() - start;
const addedMb = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
ok(exitCode === 0 && truncated && stdout.endsWith("END\n"));
await shell.close();
await environment.close();

start = performance.now();
const bare = spawn("bash", ["--norc", "-c", command], { stdio: ["ignore", "pipe", "ignore"] });
bare.stdout.resume();
await once(bare, "close");
console.log(JSON.stringify({ ms, addedMb, bareMs: performance.now() - start }));
