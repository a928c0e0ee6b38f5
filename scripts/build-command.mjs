// Builds the command. Node's module loader spends more on the seventy files of a short run than the run does on all
// else, and keeps no compiled code. So dist/pawl.js only evaluates one script, dist/command.js, with V8's code for it.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { parse } from "acorn";
import { build, transform } from "esbuild";
import { isInlined } from "./inline-libraries.mjs";

/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };

/** @type {import("esbuild").BuildOptions} */
const script = {
  ...common,
  entryPoints: ["src/cli/start.ts"],
  outfile: "dist/command.js",
  format: "cjs",
  loader: { ".sh": "text" },
  mainFields: ["module", "main"],
  define: { "import.meta.url": "pawlHost.url" },
  // The parameters are given by src/cli/main.ts.
  banner: { js: '(function (module, require, pawlHost) {\n"use strict";' },
  footer: { js: "})" },
  minifyWhitespace: true,
  lineLimit: 160,
  metafile: true,
  write: false,
};

/**
 * Libraries stay outside, and Node imports them as it does for the entry points. A script can only `require` one, so
 * it gets a module that the host has imported by then.
 * @type {import("esbuild").Plugin}
 */
const outsideLibraries = {
  name: "outside-libraries",
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer, namespace }) => {
      if (namespace === "library" || isBuiltin(path)) return { path, external: true };
      if (kind === "entry-point" || isInlined(path, importer)) return undefined;
      return kind === "dynamic-import" ? { path, external: true } : { path, namespace: "library" };
    });
    build.onLoad({ filter: /./, namespace: "library" }, ({ path }) => ({
      contents: `export * from "${path}"; export { default } from "${path}";`,
    }));
  },
};

/**
 * The libraries that evaluating `file` needs, leaving out what it imports dynamically.
 * @param {import("esbuild").Metafile} graph
 * @param {string} file
 */
function librariesOf(graph, file) {
  const reached = new Set([file]);
  for (const path of reached) {
    for (const edge of graph.inputs[path]?.imports ?? []) if (edge.kind !== "dynamic-import") reached.add(edge.path);
  }
  return [...reached].filter((path) => path.startsWith("library:")).map((path) => path.slice("library:".length));
}

/**
 * Every `import(…)` under a node of a syntax tree.
 * @param {unknown} node
 * @returns {import("acorn").ImportExpression[]}
 */
function importsIn(node) {
  if (typeof node !== "object" || node === null) return [];
  return node.type === "ImportExpression" ? [node] : Object.values(node).flatMap(importsIn);
}

/**
 * Hands each `import(…)` to the host, since V8's kept code loses the means to import.
 * @param {import("esbuild").Metafile} graph
 * @returns {import("esbuild").Plugin}
 */
const importsThroughHost = (graph) => ({
  name: "imports-through-host",
  setup(build) {
    const tsconfigRaw = readFileSync("tsconfig.json", "utf8");
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes("import(")) return undefined;
      const edges = graph.inputs[relative(".", path).replaceAll("\\", "/")].imports;
      let { code } = await transform(source, { loader: "ts", tsconfigRaw });
      const found = importsIn(parse(code, { ecmaVersion: "latest", sourceType: "module" }));
      for (const { start, end, source: specifier } of found.sort((a, b) => b.start - a.start)) {
        const call = code.slice(start, end);
        const inside = edges.find(({ external, original }) => !external && original && original === specifier.value);
        const libraries = JSON.stringify(inside && librariesOf(graph, inside.path));
        if (libraries === "[]") continue;
        const replacement = inside ? `pawlHost.prepare(${libraries}).then(() => ${call})` : `pawlHost.${call}`;
        code = code.slice(0, start) + replacement + code.slice(end);
      }
      return { contents: code, loader: "js" };
    });
  },
});

/** V8 keeps the code of only those functions that have run, so a typical command is run first. */
function keepCompiledCode() {
  const folder = mkdtempSync(join(tmpdir(), "pawl-build-"));
  try {
    const config = { mcpServers: { idle: { command: "idle" } }, tools: { t: "./t.mjs" }, policy: { allow: ["t.*"] } };
    writeFileSync(join(folder, "pawl.json"), JSON.stringify(config));
    writeFileSync(join(folder, "t.mjs"), "export default { echo: { readOnly: true, run: (args) => args } };");
    const program = "const { n } = await t.echo({ n: 1 }); return [n]";
    const env = { SystemRoot: process.env.SystemRoot, HOME: folder, XDG_CONFIG_HOME: folder };
    const args = [resolve("scripts/warm-command.mjs"), "run", "-e", program];
    execFileSync(process.execPath, args, { cwd: folder, env, stdio: "pipe", timeout: 60_000 });
  } catch (error) {
    console.warn(`The command will start more slowly, since a trial run of it failed: ${error.message}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives the metafile of the script. The sandbox must have been built. */
export async function buildCommand() {
  await build({ ...common, entryPoints: ["src/cli/main.ts"], outfile: "dist/pawl.js", format: "esm" });
  chmodSync("dist/pawl.js", 0o755);

  const { metafile: graph } = await build({ ...script, plugins: [outsideLibraries] });
  const atStart = librariesOf(graph, "src/cli/start.ts");
  if (atStart.length > 0) throw new Error(`src/cli/start.ts may import ${atStart.join(", ")} only dynamically.`);
  const { outputFiles } = await build({ ...script, plugins: [outsideLibraries, importsThroughHost(graph)] });
  // As ASCII it needs no decoding. esbuild escapes all but regular expressions.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync("dist/command.js", outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));
  keepCompiledCode();
  return graph;
}
