import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type Database from "libsql";
import { messageOf, PawlError } from "../../errors.ts";

function runsOnGlibc(): boolean {
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("/libc.so.6");
  } catch {
    return false;
  }
}

let loaded: typeof Database | undefined;

/**
 * To tell glibc from musl, libsql asks Node for a whole diagnostic report, which waits on every worker thread and looks
 * up the name of every socket's peer. Where the answer is plain, it gets just that, for the moment that it loads.
 */
export function loadLibsql(): typeof Database {
  if (loaded) return loaded;
  const { report } = process;
  const { getReport } = report;
  if (runsOnGlibc()) Reflect.set(report, "getReport", () => ({ header: { glibcVersionRuntime: "2" } }));
  try {
    loaded = createRequire(import.meta.url)("libsql") as typeof Database;
    return loaded;
  } catch (cause) {
    throw new PawlError("store_unavailable", `SQLite could not be loaded: ${messageOf(cause)}`, {
      hint: "Install Pawl again on this machine, with its optional dependencies. In a bundle, leave the package `pawl` external.",
      cause,
    });
  } finally {
    Reflect.set(report, "getReport", getReport);
  }
}
