// Builds dist/bundled/: what a bundler, by the export condition "module", takes for each entry point that needs Node.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";

/**
 * @param {string[]} entries
 * @param {import("esbuild").Metafile} metafile of the entry points
 */
export async function buildStandIns(entries, metafile) {
  await build({
    entryPoints: ["src/loading/installation.ts"],
    outdir: "dist/bundled",
    bundle: true,
    format: "esm",
    platform: "node",
    logLevel: "warning",
  });
  for (const entry of entries) {
    const names = metafile.outputs[`dist/${entry}.js`].exports.join(", ");
    const specifier = entry === "index" ? "pawl" : `pawl/${entry}`;
    const lines = [
      'import { loadInstalled } from "./installation.js";',
      `export const { ${names} } = loadInstalled("${specifier}");`,
    ];
    writeFileSync(`dist/bundled/${entry}.js`, `${lines.join("\n")}\n`);
  }
}
