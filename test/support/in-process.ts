// Most of what a short command costs is the start of its process. A test that is about what a command does, and not
// about its process, can run the same code here, with the folder, the variables and the streams that a child would get.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import { beforeEach, onTestFinished } from "vitest";
import { type Child, watchChild } from "./child.ts";

interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let wanted = false;
/** While commands run, this process is theirs. */
let loan: (ReturnType<typeof lendProcess> & { commands: number }) | undefined;

/** For a whole file. PAWL_TEST_BUILT=1 runs its tests on the built command all the same. */
export function runCommandsInProcess(): void {
  beforeEach(() => {
    wanted = !process.env.PAWL_TEST_BUILT;
    return runBuiltCommand;
  });
}

/** For the rest of one test in such a file: one that sends signals, reads what a tool prints, or reloads a module. */
export function runBuiltCommand(): void {
  wanted = false;
}

function setVariables(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

function lendProcess({ cwd, env }: Place) {
  const before = { cwd: process.cwd(), env: { ...process.env } };
  const stdin = Object.getOwnPropertyDescriptor(process, "stdin") as PropertyDescriptor;
  const listeners = new Set(SIGNALS.flatMap((signal) => process.listeners(signal)));
  const added = (signal: NodeJS.Signals) => process.listeners(signal).filter((listener) => !listeners.has(listener));
  process.chdir(cwd);
  setVariables(env);
  return {
    /** Tells the commands to end, as SIGTERM would. */
    terminate() {
      for (const listener of added("SIGTERM")) {
        process.off("SIGTERM", listener);
        listener("SIGTERM");
      }
    },
    giveBack() {
      for (const signal of SIGNALS) for (const listener of added(signal)) process.off(signal, listener);
      Object.defineProperty(process, "stdin", stdin);
      setVariables(before.env);
      process.chdir(before.cwd);
    },
  };
}

async function run(script: string, args: string[], streams: Record<"stdout" | "stderr", PassThrough>): Promise<number> {
  const { claimOutput } = await import("../../src/cli/output.ts");
  const { runCommand } = await import("../../src/cli/program.ts");
  const { sharedExecutor: executor } = await import("./executor.ts");
  const output = claimOutput(streams as unknown as typeof process);
  const status = await runCommand(args, { executor, script }, output);
  await output.flush();
  await Promise.all(Object.values(streams).map((stream) => finished(stream.end())));
  return status;
}

/** Gives nothing if the test wants a process, or if a command that still runs here has another folder or variables. */
export function startInProcess(script: string, args: string[], place: Place): Child | undefined {
  if (!wanted || (loan && !isDeepStrictEqual(place, { cwd: process.cwd(), env: { ...process.env } }))) return undefined;
  loan ??= { ...lendProcess(place), commands: 0 };
  const mine = loan;
  mine.commands++;
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });

  const standIn = Object.assign(new EventEmitter(), { stdin, stdout, stderr });
  const child = watchChild(standIn as unknown as ChildProcessWithoutNullStreams);
  let running = true;
  run(script, args, { stdout, stderr })
    .finally(() => {
      running = false;
      if (--mine.commands > 0) return;
      mine.giveBack();
      loan = undefined;
    })
    .then(
      (status) => standIn.emit("close", status),
      (error) => standIn.emit("error", error),
    );
  onTestFinished(async () => {
    if (!running) return;
    stdin.end();
    mine.terminate();
    await child.ended;
  });
  return child;
}
