import type { ChildProcess as NodeProcess } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { PawlError } from "../../errors.ts";
import type { ChildProcess, OutputStream, SpawnOptions } from "../process.ts";
import type { Tree } from "./reaper.ts";
import type { Terminal } from "./terminal.ts";

export interface Launched {
  child: NodeProcess;
  terminal: Terminal | undefined;
  tree: Tree;
}

/** Starts a command, with this many pipes after the three standard ones. */
export type Launch = (argv: readonly string[], env: Record<string, string>, extraPipes: number) => Promise<Launched>;

type Deliver = (bytes: Uint8Array) => Promise<void> | undefined;

const END_OF_INPUT = Uint8Array.of(4);

/** `findGroup` gives the process group that takes signals, if it still exists. */
export function controlProcess(
  { child, terminal, tree }: Launched,
  onOutput: SpawnOptions["onOutput"],
  findGroup: () => number | undefined = () => child.pid,
): ChildProcess {
  let isClosed = false;
  let isKilled = false;
  const waiting = new Set<() => void>();

  // A listener that fails must not take the host down, and one that never answers must not hold a killed process open.
  const deliverTo =
    (stream: OutputStream): Deliver =>
    (bytes) => {
      let pending: void | Promise<void>;
      try {
        pending = onOutput(stream, bytes);
      } catch {
        return undefined;
      }
      if (!(pending instanceof Promise)) return undefined;
      const answered = pending.catch(() => {});
      if (isKilled) return undefined;
      return new Promise((resume) => {
        waiting.add(resume);
        void answered.then(() => waiting.delete(resume) && resume());
      });
    };

  const exited = new Promise<number>((resolve) => {
    child.once("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  });
  const outputs = terminal
    ? [terminal.read(deliverTo("pty"))]
    : [pump(child.stdout, deliverTo("stdout")), pump(child.stderr, deliverTo("stderr"))];
  const closed = Promise.all([exited, ...outputs]).then(([code]) => {
    isClosed = true;
    return code;
  });
  child.stdin?.on("error", () => {});

  async function write(data: Uint8Array | string): Promise<void> {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    const { stdin } = child;
    const isTaken = await (terminal?.write(bytes) ??
      new Promise((resolve) => (stdin?.writable ? stdin.write(bytes, (error) => resolve(!error)) : resolve(false))));
    if (!isTaken) throw new PawlError("stdin_closed", "The process takes no more input.");
  }

  return {
    exited,
    closed,
    write,
    async closeStdin() {
      await terminal?.write(END_OF_INPUT);
      child.stdin?.end();
    },
    async resize(rows, columns) {
      if (!terminal) throw new PawlError("unsupported", "The process has no terminal to resize.");
      checkSize(rows, columns);
      terminal.resize(rows, columns);
    },
    async signal(signal) {
      if (!Object.hasOwn(constants.signals, signal)) {
        throw new PawlError("invalid_argument", `There is no signal ${JSON.stringify(signal)}.`);
      }
      const group = isClosed ? undefined : findGroup();
      try {
        if (group) process.kill(process.platform === "win32" ? group : -group, signal);
      } catch {
        // The group has ended.
      }
    },
    async kill() {
      isKilled = true;
      tree.kill();
      for (const resume of waiting) resume();
      await exited;
    },
  };
}

function pump(stream: Readable | null, deliver: Deliver): Promise<void> {
  return new Promise((resolve) => {
    if (!stream) return resolve();
    let isWaiting = false;
    // Node resumes a child's streams when it exits, so `pause` would not hold them back.
    const drain = (): void => {
      while (!isWaiting) {
        const bytes: Buffer | null = stream.read();
        if (bytes === null) return;
        const pending = deliver(bytes);
        isWaiting = pending !== undefined;
        void pending?.then(() => {
          isWaiting = false;
          drain();
        });
      }
    };
    stream.on("readable", drain).on("error", () => {});
    stream.on("close", resolve);
  });
}

export function checkSize(rows: number, columns: number): void {
  if (![rows, columns].every((size) => Number.isInteger(size) && size >= 1 && size <= 65_535)) {
    throw new PawlError("invalid_argument", `A terminal has 1 to 65,535 rows and columns, not ${rows} by ${columns}.`);
  }
}
