import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { onTestFinished } from "vitest";

export interface Ended {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface Child {
  process: ChildProcessWithoutNullStreams;
  ended: Promise<Ended>;
  /** Waits for this text on either stream, after the text that was last waited for. */
  sees(text: string): Promise<void>;
  type(text: string): void;
}

/** The child is killed if it outlives its test. */
export function startChild(command: string, args: string[], options: { cwd: string; env: NodeJS.ProcessEnv }): Child {
  const child = spawn(command, args, options);
  onTestFinished(() => void child.kill("SIGKILL"));
  return watchChild(child);
}

export function watchChild(child: ChildProcessWithoutNullStreams): Child {
  child.stdin.on("error", () => {});

  const texts = { stdout: "", stderr: "" };
  let unseen = "";
  let look = (): void => {};
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      texts[name] += text;
      unseen += text;
      look();
    });
  }
  const ended = new Promise<Ended>((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ status, ...texts }));
  });

  return {
    process: child,
    ended,
    type: (text) => void child.stdin.write(text),
    sees: (text) =>
      new Promise((resolve, reject) => {
        look = () => {
          const at = unseen.indexOf(text);
          if (at < 0) return;
          unseen = unseen.slice(at + text.length);
          look = () => {};
          resolve();
        };
        look();
        ended.then(() => reject(new Error(`It ended without printing "${text}":\n${unseen}`)), reject);
      }),
  };
}
