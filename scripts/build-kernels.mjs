// Builds dist/kernels/: each kernel as one file that needs nothing but its interpreter.
import { copyFileSync } from "node:fs";
import { build } from "esbuild";

const guest = "src/workspace/kernels/guest";
/** @type {import("esbuild").BuildOptions} */
const options = {
  bundle: true,
  minifyWhitespace: true,
  format: "iife",
  platform: "node",
  logLevel: "warning",
  // What a cell imports is meant to be left to the interpreter.
  logOverride: { "unsupported-dynamic-import": "silent" },
};

export async function buildKernels() {
  const watcher = await build({ ...options, entryPoints: [`${guest}/watcher.ts`], write: false });
  await build({
    ...options,
    entryPoints: [`${guest}/main.ts`],
    outfile: "dist/kernels/kernel.cjs",
    define: { WATCHER_SOURCE: JSON.stringify(watcher.outputFiles[0].text) },
  });
  copyFileSync(`${guest}/kernel.py`, "dist/kernels/kernel.py");
}
