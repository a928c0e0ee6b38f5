// An owner is "SPACE.PID.START.RANDOM". SPACE is a hash of all that gives a pid its meaning (the machine's boot and
// the PID namespace), and START tells a process from a later one with the same pid. Either is empty where unknown.
import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

const OWNER = /^([\w-]{16})\.([1-9]\d{0,9})\.(\d*)\.[\w-]+$/;

interface ProcessState {
  start: string;
  ended: boolean;
}

/** What can be learnt of processes here. Either function may throw, which means that it cannot tell. */
interface Platform {
  space(): string[];
  stateOf(pid: number): ProcessState | undefined;
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

const linux: Platform = {
  space() {
    // A /proc that was mounted for another PID namespace describes other processes under the same numbers.
    if (readlinkSync("/proc/self") !== String(process.pid)) return [];
    return [
      readFileSync("/proc/sys/kernel/random/boot_id", "latin1"),
      readlinkSync("/proc/self/ns/pid"),
      // Start times are shifted by the time namespace of whoever reads them.
      attempt(() => readlinkSync("/proc/self/ns/time")) ?? "",
    ];
  },
  stateOf(pid) {
    // Fields 3, 20 and 22 of proc_pid_stat(5). The name before them may itself hold spaces and brackets.
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, threads, start] = [fields[0], fields[17], fields[19]];
    // The first thread shows as a zombie while others still run.
    return start ? { start, ended: (state === "Z" || state === "X") && Number(threads) <= 1 } : undefined;
  },
};

function outputOf(command: string, args: string[]): string {
  const env = { LC_ALL: "C", TZ: "UTC" };
  return execFileSync(command, args, { env, encoding: "utf8", stdio: "pipe", timeout: 2000 }).trim();
}

const macos: Platform = {
  space: () => [outputOf("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"])].filter(Boolean),
  stateOf(pid) {
    const [state = "", ...date] = outputOf("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)]).split(
      /\s+/,
    );
    const start = Date.parse(`${date.join(" ")} UTC`);
    return Number.isNaN(start) ? undefined : { start: String(start / 1000), ended: state.startsWith("Z") };
  },
};

/** With no cheap way to a boot id or a start time, only a pid that is gone from a host of this name counts. */
const elsewhere: Platform = {
  space: () => [process.platform, hostname()],
  stateOf: () => undefined,
};

const platforms: Partial<Record<NodeJS.Platform, Platform>> = { linux, android: linux, darwin: macos };
const platform = platforms[process.platform] ?? elsewhere;

let self: { space: string; start: string } | undefined;

function identify(): { space: string; start: string } {
  if (!self) {
    const parts = attempt(platform.space) ?? [];
    self = {
      space: parts.length > 0 ? createHash("sha256").update(parts.join("\n")).digest("base64url").slice(0, 16) : "",
      start: attempt(() => platform.stateOf(process.pid))?.start ?? "",
    };
  }
  return self;
}

/** A new name for an owner that lives in this process. */
export function newOwner(): string {
  const { space, start } = identify();
  return `${space}.${process.pid}.${start}.${randomBytes(9).toString("base64url")}`;
}

function isGone(pid: number): boolean {
  try {
    // Signal 0 sends nothing. Unlike /proc, it also finds the processes that are hidden from this user.
    process.kill(pid, 0);
    return false;
  } catch (thrown) {
    return typeof thrown === "object" && thrown !== null && "code" in thrown && thrown.code === "ESRCH";
  }
}

/** True only when it is certain that the owner's process has ended. One that is stopped, or elsewhere, has not. */
export function isKnownDead(owner: string): boolean {
  const [, space, pid, start] = OWNER.exec(owner) ?? [];
  if (space !== identify().space) return false;
  if (isGone(Number(pid))) return true;
  const state = attempt(() => platform.stateOf(Number(pid)));
  return state !== undefined && (state.ended || (start !== "" && state.start !== start));
}
