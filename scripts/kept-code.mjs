// What every run loads is built as scripts, for src/loading/kept-code.ts to run: unlike a module, a script can be given the code
// that V8 compiled for it before.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";

/** @type {import("esbuild").BuildOptions} */
export const AS_SCRIPT = {
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  define: { "import.meta.url": "pawlHost.url" },
  banner: { js: '(function (module, require, pawlHost) {\n"use strict";' },
  footer: { js: "})" },
  minifyWhitespace: true,
  lineLimit: 160,
  metafile: true,
  write: false,
  logLevel: "warning",
};

/**
 * Writes the script as ASCII, which needs no decoding, and gives its metafile.
 * @param {import("esbuild").BuildOptions & { outfile: string }} options
 */
export async function buildScript(options) {
  const { outputFiles, metafile } = await build({ ...AS_SCRIPT, ...options });
  // esbuild has escaped all but regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(options.outfile, outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
  return metafile;
}

/** V8 has code for only those functions that have run, so this runs a typical command, in a project of its own. */
export function keepCompiledCode() {
  const folder = mkdtempSync(join(tmpdir(), "pawl-build-"));
  try {
    const config = { mcpServers: { idle: { command: "idle" } }, tools: { t: "./t.mjs" }, policy: { allow: ["t.*"] } };
    writeFileSync(join(folder, "pawl.json"), JSON.stringify(config));
    writeFileSync(join(folder, "t.mjs"), "export default { echo: { readOnly: true, run: (args) => args } };");
    const program = "const { n } = await t.echo({ n: 1 }); return [n]";
    const env = { SystemRoot: process.env.SystemRoot, HOME: folder, XDG_CONFIG_HOME: folder };
    const args = ["--require", resolve("scripts/write-kept-code.cjs"), resolve("dist/pawl.js"), "run", "-e", program];
    execFileSync(process.execPath, args, { cwd: folder, env, stdio: "pipe", timeout: 60_000 });
  } catch (error) {
    console.warn(`Pawl will start more slowly, since a trial run of it failed: ${error.message}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
