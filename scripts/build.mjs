// Bundles the source into dist/. Dependencies stay outside, and each dynamic import becomes a chunk of its own,
// so a command loads only what it uses. With --types it also writes the declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { buildSandbox } from "./build-sandbox.mjs";

rmSync("dist", { recursive: true, force: true });

await buildSandbox();

await build({
  entryPoints: { index: "src/index.ts", pawl: "src/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
});
chmodSync("dist/pawl.js", 0o755);

if (process.argv.includes("--types")) {
  const compiler = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
  execFileSync(process.execPath, [compiler, "--emitDeclarationOnly"], { stdio: "inherit" });
}
