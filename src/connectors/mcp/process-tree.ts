import { type ChildProcess, execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 5;
const AFTER_EOF_MS = 500;
const AFTER_SIGNAL_MS = 1500;

/** Ends a child that leads its own process group, and what it started: by closing its input, then SIGTERM, then SIGKILL. */
export async function endProcessTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  const exited = (): boolean => child.exitCode !== null || child.signalCode !== null;
  const descendants = exited() ? [] : descendantsOf(pid);
  child.stdin?.end();
  await until(exited, AFTER_EOF_MS);
  if (process.platform === "win32") {
    if (!exited()) await new Promise((done) => execFile("taskkill", ["/pid", String(pid), "/t", "/f"], done));
    return;
  }
  let left = [-pid, ...descendants];
  for (const name of ["SIGTERM", "SIGKILL"] as const) {
    for (const target of left) signal(target, name);
    await until(() => {
      left = left.filter(isRunning);
      return left.length === 0;
    }, AFTER_SIGNAL_MS);
  }
}

/** False when there is no such process or group. */
export function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}

/** An orphan that has exited still takes signals until init collects it, which in a container may be never. */
function isRunning(target: number): boolean {
  if (!signal(target, 0)) return false;
  if (process.platform !== "linux") return true;
  const candidates = target > 0 ? [String(target)] : listFolder("/proc").filter((entry) => /^\d+$/.test(entry));
  return candidates.some((pid) => {
    const stat = readText(`/proc/${pid}/stat`);
    const [state, , group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return stat !== "" && state !== "Z" && (target > 0 || Number(group) === -target);
  });
}

/** Finds those that left the group too, such as a browser. Only Linux tells; elsewhere the list is empty. */
function descendantsOf(pid: number): number[] {
  const children = listFolder(`/proc/${pid}/task`)
    .flatMap((thread) => readText(`/proc/${pid}/task/${thread}/children`).split(" "))
    .map(Number)
    .filter((child) => child > 0);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

async function until(condition: () => boolean, limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  for (let pause = POLL_MS; !condition() && performance.now() < deadline; pause = Math.min(pause + POLL_MS, 50)) {
    await sleep(pause);
  }
}

function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
