import { readdirSync, readFileSync } from "node:fs";

/**
 * Kills the sessions of these leaders, every process with a variable that starts with `mark`, and all that descend from
 * either. Without `/proc`, it kills the leaders' groups.
 */
export function killTrees(mark: string, leaders: readonly number[]): void {
  const doomed = new Set<number>();

  function send(pid: number, signal: string): void {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended, or it belongs to another user.
    }
  }

  function read(pid: string, name: string): string {
    try {
      return readFileSync(`/proc/${pid}/${name}`, "latin1");
    } catch {
      return "";
    }
  }

  // Each is stopped as it is found, so that none forks or loses its parent before the search is over.
  for (let known = -1; process.platform === "linux" && known < doomed.size; ) {
    known = doomed.size;
    for (const name of readdirSync("/proc")) {
      const pid = Number(name);
      if (!pid || pid === process.pid || doomed.has(pid)) continue;
      const status = read(name, "stat");
      const [, parent, , session] = status.slice(status.lastIndexOf(")") + 2).split(" ", 4);
      const isRelated = doomed.has(Number(parent)) || leaders.includes(Number(session));
      if (isRelated || `\0${read(name, "environ")}`.includes(`\0${mark}`)) {
        send(pid, "SIGSTOP");
        doomed.add(pid);
      }
    }
  }
  for (const pid of doomed) send(pid, "SIGKILL");
  for (const leader of leaders) send(process.platform === "win32" ? leader : -leader, "SIGKILL");
}
