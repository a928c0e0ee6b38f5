import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import AWAIT_HOST from "./await-host.sh?raw";
import { killTrees } from "./kill-trees.ts";

/** One process and its descendants. */
export interface Tree {
  /** Variables to start it with. They identify a descendant that has left the session and lost its parent. */
  readonly marks: Record<string, string>;
  adopt(leader: ChildProcess): void;
  kill(): void;
}

export interface Reaper {
  newTree(): Tree;
  /** Kills every tree, and waits for the leaders. */
  close(): Promise<void>;
}

const MARK = "PAWL_TREE_";

/** Held as text, since Pawl's files may be replaced or gone by the time it runs. */
let sweep: string | undefined;

/** Sees to it that no process outlives the host, however the host ends. */
export function createReaper(): Reaper {
  const name = MARK + randomBytes(8).toString("hex");
  // Where Pawl runs under Pawl, the outer one must know our children too.
  const outerMarks = Object.fromEntries(
    Object.entries(process.env).flatMap(([key, value = ""]) => (key.startsWith(MARK) ? [[key, value] as const] : [])),
  );
  const leaders = new Map<number, Promise<unknown>>();
  let watcher: ChildProcess | undefined;
  let count = 0;

  function startWatcher(): void {
    sweep ??= readFileSync(createRequire(import.meta.url).resolve("#sweep"), "utf8");
    const started = spawn("/bin/sh", ["-c", AWAIT_HOST, process.execPath, sweep, `${name}=`], {
      cwd: "/",
      env: { ELECTRON_RUN_AS_NODE: "1" },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      watcher = undefined;
    };
    started.on("error", forget).on("exit", forget).unref();
    (started.stdin as Socket | undefined)?.on("error", () => {}).unref();
    watcher = started;
  }

  function report(): void {
    watcher?.stdin?.write(`${[...leaders.keys()].join(" ")}\n`);
  }

  return {
    newTree() {
      if (!watcher && process.platform !== "win32") startWatcher();
      const number = String(++count);
      let live: number[] = [];
      return {
        marks: { ...outerMarks, [name]: number },
        adopt(leader) {
          const { pid } = leader;
          if (pid === undefined) return;
          live = [pid];
          // The system may give the number to a stranger once the group is empty.
          const release = (): void => {
            if (live.length === 0) return;
            live = [];
            leaders.delete(pid);
            report();
          };
          leaders.set(pid, new Promise((resolve) => leader.once("exit", resolve)));
          leader.once("exit", () => hasMembers(pid) || release()).once("close", release);
          report();
        },
        kill: () => killTrees(`${name}=${number}\0`, live),
      };
    },
    async close() {
      if (count === 0) return;
      killTrees(`${name}=`, [...leaders.keys()]);
      watcher?.kill("SIGKILL");
      await Promise.all(leaders.values());
    },
  };
}

function hasMembers(group: number): boolean {
  try {
    return process.kill(-group, 0);
  } catch {
    return false;
  }
}
