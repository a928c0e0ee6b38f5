import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

/** @param {string} folder */
function manifestIn(folder) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

const LOCK_PATIENCE_MS = 300_000;

/**
 * Test files that share a folder start side by side, and a half-done install looks like a whole one.
 * @param {string} lock
 */
function takeLock(lock) {
  for (;;) {
    try {
      return mkdirSync(lock);
    } catch (error) {
      if (Object(error).code !== "EEXIST") throw error;
      const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - since > LOCK_PATIENCE_MS) rmSync(lock, { recursive: true, force: true });
      else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    }
  }
}

/**
 * Installs the peers at the versions of their lock file, unless each is there at its pinned version.
 * @param {string} folder
 */
export function installPeers(folder) {
  const lock = join(folder, ".installing");
  takeLock(lock);
  try {
    const pinned = Object.entries(manifestIn(folder).dependencies);
    if (pinned.every(([name, version]) => manifestIn(join(folder, "node_modules", name))?.version === version)) return;
    console.error("Installing the peers.");
    // Not `npm ci`, which refuses a lock file that lacks the optional packages of other platforms.
    execSync("npm install --no-save --prefix . --no-audit --no-fund", { cwd: folder, stdio: ["ignore", 2, 2] });
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}
