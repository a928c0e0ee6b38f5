import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import { messageOf } from "../../../errors.ts";

export interface LaunchArguments {
  program?: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  stopOnEntry?: boolean;
  runtimeExecutable?: string;
  runtimeArgs?: string[];
}

interface DebuggeeListener {
  /** While a promise that it returns is pending, the stream is not read. */
  onOutput(category: "stdout" | "stderr", text: string): Promise<unknown> | undefined;
  onExit(code: number): void;
}

/** The address holds a secret, which the second flag keeps from other local users who might ask the port for it. */
const INSPECT = ["--inspect-brk=127.0.0.1:0", "--inspect-publish-uid=stderr"];
const LISTENING = /Debugger listening on (ws:\/\/127\.0\.0\.1:\d+\/[\w-]+)\r?\n/;
const CHATTER =
  /(Debugger (listening|ending) on ws:\S+|For help, see: https:\/\/nodejs\.org\/\S+|Debugger attached\.|Waiting for the debugger to disconnect\.\.\.)\r?\n/g;

/** Starts a program that waits for a debugger, and gives its inspector's address. */
export function startDebuggee(
  launch: LaunchArguments,
  listener: DebuggeeListener,
): { child: ChildProcess; url: Promise<string> } {
  const { program, args = [], cwd, env, runtimeExecutable = process.execPath, runtimeArgs = [] } = launch;
  if (!program) throw new Error("The Node adapter needs a `program`.");
  const child = spawn(runtimeExecutable, [...runtimeArgs, ...INSPECT, program, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  for (const category of ["stdout", "stderr"] as const) {
    const stream = child[category].setEncoding("utf8");
    stream.on("data", (text: string) => {
      const own = category === "stderr" ? text.replace(CHATTER, "") : text;
      const drained = own ? listener.onOutput(category, own) : undefined;
      if (!drained) return;
      stream.pause();
      void drained.then(() => stream.resume());
    });
  }
  const url = new Promise<string>((resolve, reject) => {
    let seen = "";
    const refuse = (code: number | null): void =>
      reject(new Error(`Node ended with code ${code} before it could be debugged.`));
    const look = (text: string): void => {
      seen = seen.slice(-200) + text;
      const found = LISTENING.exec(seen)?.[1];
      if (!found) return;
      child.stderr.off("data", look);
      reportExit(child, listener);
      resolve(found);
    };
    child.stderr.on("data", look);
    child.on("error", reject).once("close", refuse);
  });
  return { child, url };
}

/** After the last output, unless a descendant holds the pipes open. */
function reportExit(child: ChildProcess, listener: DebuggeeListener): void {
  child.once("exit", (code, signal) => {
    const report = (): void => {
      clearTimeout(timer);
      child.off("close", report);
      listener.onExit(code ?? 128 + (signal ? constants.signals[signal] : 0));
    };
    const timer = setTimeout(report, 500);
    child.once("close", report);
  });
}

/** The address of a program that was started with `--inspect` on this machine. */
export async function findInspector(port: unknown): Promise<string> {
  if (!Number.isInteger(port)) throw new Error("Start the program with `node --inspect=PORT`, and attach by `port`.");
  const origin = `127.0.0.1:${port}`;
  try {
    const response = await fetch(`http://${origin}/json/list`, {
      redirect: "error",
      signal: AbortSignal.timeout(10_000),
    });
    const [{ id }] = (await response.json()) as [{ id: string }];
    return `ws://${origin}/${encodeURIComponent(id)}`;
  } catch (error) {
    throw new Error(`No Node inspector answers at ${origin} (${messageOf(error)}).`);
  }
}
