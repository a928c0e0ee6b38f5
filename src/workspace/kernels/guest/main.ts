// The JavaScript kernel, for Node and for Bun. It speaks what protocol.ts describes.
import { createReadStream } from "node:fs";
import { createRequire } from "node:module";
import { setImmediate } from "node:timers";
import { Script } from "node:vm";
import { Worker } from "node:worker_threads";
import { type Cell, type Hello, type Reply, type Request, SUPPORT } from "../protocol.ts";
import { sendReply, unbufferOutput } from "./channel.ts";
import { Report } from "./report.ts";
import { CONTROL, readRequests } from "./requests.ts";
import { compile, type Steps } from "./scope.ts";
import { support } from "./support.ts";

/** The bundle of watcher.ts, put here by the build. */
declare const WATCHER_SOURCE: string;

interface Running {
  id: number;
  steps?: Steps;
  /** The last rejection that came to one of its `await`s. */
  rejected?: { error: unknown; line: number };
}

/** A cell that only awaits what is already settled lets requests through this often. */
const TURN_MS = 20;
const isBun = "bun" in process.versions;
const answered = new Int32Array(new SharedArrayBuffer(4));
const now = performance.now.bind(performance);
const STEP = `${SUPPORT}Run`;
const runStep = new Script(`${STEP}()`);
let hello: Hello;
let report: Report;
let running: Running | undefined;

/** Bun has no inspector that another thread could stop a loop with, but a SIGINT can end one within a script. */
function interruptibly<T>(work: () => T): T {
  if (!isBun) return work();
  Object.defineProperty(globalThis, STEP, { value: work, configurable: true });
  return runStep.runInThisContext({ breakOnSigint: true, displayErrors: false });
}

function answer(cell: Running, reply: Reply): void {
  if (running !== cell) return;
  running = undefined;
  Atomics.store(answered, 0, cell.id);
  // By then, what the cell left to promises has been printed.
  setImmediate(() => sendReply(hello, { ...reply, ...report.takeImages() }));
}

/** Runs `steps` to their end, or for as long as they are wanted. */
async function drive(
  cell: Running,
  resume: () => ReturnType<Steps["next"]>,
  isWanted: () => boolean,
): Promise<unknown> {
  for (let turn = now(); isWanted(); ) {
    const step = interruptibly(resume);
    if (step.done) return step.value;
    try {
      const value = await step.value[0];
      resume = () => (cell.steps as Steps).next(value);
    } catch (error) {
      cell.rejected = { error, line: step.value[1] };
      resume = () => (cell.steps as Steps).throw(error);
    }
    if (now() - turn < TURN_MS) continue;
    await new Promise((resolve) => setImmediate(resolve));
    turn = now();
  }
  return undefined;
}

async function run(request: Cell): Promise<void> {
  const cell: Running = { id: request.id };
  running = cell;
  try {
    const steps = compile(request);
    cell.steps = steps;
    const value = await drive(
      cell,
      () => steps.next(),
      () => running === cell,
    );
    if (running === cell)
      answer(
        cell,
        interruptibly(() => report.value(value)),
      );
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ERR_SCRIPT_EXECUTION_INTERRUPTED") interrupt(cell);
    else answer(cell, { error: report.error(error, awaitedAt(cell, error)) });
  }
}

function awaitedAt({ id, rejected }: Running, error: unknown): string | undefined {
  return rejected && rejected.error === error ? `<cell ${id}>:${rejected.line}` : undefined;
}

/** The cell goes no further, but for the `finally` blocks around the `await` that it stands at. */
function interrupt(cell: Running): void {
  const message = "The cell was interrupted. The kernel's state is kept.";
  answer(cell, { error: { name: "Interrupted", message, traceback: `Interrupted: ${message}` } });
  const { steps } = cell;
  if (steps)
    drive(
      cell,
      () => steps.return(undefined),
      () => true,
    ).catch(() => {});
}

function handle(request: Request): void {
  if (request.type === "cell") void run(request);
  else if (request.type === "interrupt") {
    if (running?.id === request.id) interrupt(running);
  } else {
    hello = request;
    report = new Report(hello);
    sendReply(hello, {});
  }
}

function display(...values: unknown[]): void {
  for (const value of values) if (!report.offer(value)) console.log(value);
}

unbufferOutput();
// Otherwise a fork or a worker would be started with this program too.
process.execArgv = [];
process.on("SIGINT", () => {});
for (const event of ["uncaughtException", "unhandledRejection"]) {
  process.on(event, (error) => console.error(`Uncaught ${report.error(error).traceback}`));
}
const { dirname, filename } = support.meta;
Object.assign(globalThis, { display, require: createRequire(filename), __dirname: dirname, __filename: filename });
if (isBun) readRequests(createReadStream("", { fd: CONTROL }), handle);
else {
  new Worker(WATCHER_SOURCE, { eval: true, execArgv: [], workerData: answered, stdout: true, stderr: true })
    .on("message", handle)
    .on("error", (error) => {
      console.error(error);
      process.exit(1);
    });
}
