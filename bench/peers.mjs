import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @param {string} folder */
function manifestIn(folder) {
  const path = join(folder, "package.json");
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

/**
 * Installs the peers from their lock file, unless each is there at its pinned version.
 * @param {string} folder
 */
export function installPeers(folder) {
  const pinned = Object.entries(manifestIn(folder).dependencies);
  if (pinned.every(([name, version]) => manifestIn(join(folder, "node_modules", name))?.version === version)) return;
  console.error("Installing the peers.");
  execSync("npm ci --prefix . --no-audit --no-fund", { cwd: folder, stdio: ["ignore", 2, 2] });
}
