// Runs `pawl run collect.ts` on the open-tasks example. A pause exits with 3, which npm would report as an error.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const PAUSED = 3;
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

// Ctrl-C reaches pawl directly, and pawl needs a moment to cancel.
process.on("SIGINT", () => {});

const args = ["run", path("open-tasks/collect.ts"), "--config", path("open-tasks/pawl.json"), ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, [path("../dist/pawl.js"), ...args], { stdio: "inherit" });
process.exitCode = status === PAUSED ? 0 : (status ?? 1);
