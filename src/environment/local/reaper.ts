import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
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
const FILES = { readdirSync, readFileSync };

/** A shell costs next to nothing while it waits. Each line names the live leaders, and the pipe ends with the host. */
const WAIT = 'while read -r line; do leaders=$line; done; exec "$0" -e "$1" "$2" $leaders';
const SWEEP = `(${killTrees})(require("fs"), process.argv[1], process.argv.slice(2).map(Number))`;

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
    const started = spawn("/bin/sh", ["-c", WAIT, process.execPath, SWEEP, `${name}=`], {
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
        kill: () => killTrees(FILES, `${name}=${number}\0`, live),
      };
    },
    async close() {
      if (count === 0) return;
      killTrees(FILES, `${name}=`, [...leaders.keys()]);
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
