// `npm run bench` runs every file in groups/, and `npm run bench -- NAME...` only those named. To add a group, add a
// file there whose default export is a `Group`.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { installPeers } from "./peers.mjs";
import { describeMachine, formatTable } from "./report.mjs";

/**
 * @typedef {object} Context
 * @property {string} folder An empty folder, removed afterwards.
 * @property {(close: () => unknown) => void} defer Calls `close` when the group ends.
 *
 * @typedef {(context: Context) => Promise<import("./report.mjs").Row[]>} Group
 */

const here = fileURLToPath(new URL(".", import.meta.url));
/** In the checkout, because the system's temporary folder is often held in memory, where a sync costs nothing. */
const scratch = join(here, ".scratch");

/** @param {string} name */
async function runGroup(name) {
  const folder = mkdtempSync(join(scratch, `${name}-`));
  /** @type {(() => unknown)[]} */
  const deferred = [];
  try {
    /** @type {{ default: Group }} */
    const { default: group } = await import(`./groups/${name}.mjs`);
    return await group({ folder, defer: (close) => void deferred.unshift(close) });
  } finally {
    for (const close of deferred) await close();
    rmSync(folder, { recursive: true, force: true });
  }
}

const known = readdirSync(join(here, "groups"))
  .filter((file) => file.endsWith(".mjs"))
  .map((file) => basename(file, ".mjs"));
const asked = process.argv.slice(2);
const unknown = asked.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no group "${unknown}". The groups are: ${known.join(", ")}.`);
  process.exit(2);
}

installPeers(here);
mkdirSync(scratch, { recursive: true });
console.log(`${describeMachine()}\nTimes are medians of interleaved rounds, after a warm-up.`);
for (const name of asked.length > 0 ? asked : known) {
  try {
    console.log(`\n${formatTable(name, await runGroup(name))}`);
  } catch (thrown) {
    console.error(`\nThe group "${name}" failed:`, thrown);
    process.exitCode = 1;
  }
}
