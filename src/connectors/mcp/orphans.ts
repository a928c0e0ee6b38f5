import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import END_ORPHANS from "./end-orphans.sh?raw";

const groups = new Set<number>();
let watcher: ChildProcess | undefined;

function startWatcher(): ChildProcess {
  const started = spawn("/bin/sh", ["-c", END_ORPHANS], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    if (watcher === started) watcher = undefined;
  };
  started.on("error", forget).on("exit", forget).unref();
  (started.stdin as Socket | null)?.on("error", () => {}).unref();
  return started;
}

function report(): void {
  watcher?.stdin?.write(`${[...groups].join(" ")}\n`);
  if (groups.size > 0) return;
  watcher?.stdin?.end();
  watcher = undefined;
}

/** Has a process group ended soon after this process, even if that is killed. Gives the function that calls it off. */
export function endWithHost(group: number | undefined): () => void {
  if (group === undefined || process.platform === "win32") return () => {};
  watcher ??= startWatcher();
  groups.add(group);
  report();
  return () => {
    if (groups.delete(group)) report();
  };
}
