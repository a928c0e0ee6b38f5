// Checks the type generator against public data, with the installed compiler:
//   node scripts/check-types.mjs DATA_FOLDER [OPENAPI_FILE_OR_FOLDER…]
// DATA_FOLDER holds mcp-tools/github/tools.json (github/github-mcp-server), openapi/stripe/spec{2,3}.json
// (stripe/openapi) and json-schema/tests (json-schema-org/JSON-Schema-Test-Suite). Good further paths are
// GitHub's REST document, from the package @octokit/openapi, and the folder of the package @readme/oas-examples.
import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIALECTS = {
  draft4: "http://json-schema.org/draft-04/schema#",
  draft7: "http://json-schema.org/draft-07/schema#",
  "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
};

const [data, ...documents] = process.argv.slice(2).map((path) => resolve(path));
if (data === undefined || !existsSync(join(data, "json-schema"))) {
  console.error("Usage: node scripts/check-types.mjs DATA_FOLDER [OPENAPI_FILE_OR_FOLDER…]");
  process.exit(2);
}

mkdirSync(join(ROOT, "dist"), { recursive: true });
const scratch = mkdtempSync(join(ROOT, "dist", "check-types-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const modules = [
  "catalog/names",
  "catalog/types/declarations",
  "catalog/types/describe",
  "connectors/openapi/connector",
];
await build({
  stdin: { contents: modules.map((path) => `export * from "./src/${path}.ts";`).join("\n"), resolveDir: ROOT },
  outfile: join(scratch, "pawl.mjs"),
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const pawl = await import(pathToFileURL(join(scratch, "pawl.mjs")).href);

function readJson(...path) {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

function connectorOf(global, { tools, ...listing }, values = "json") {
  const names = pawl.identifiers(tools.map(({ name }) => name));
  const entries = tools.map((definition) => ({ definition, identifier: names.get(definition.name), asks: "never" }));
  return { ...listing, name: global, global, values, tools: entries };
}

/** The errors of `tsc --strict` on these files, as `{ file, line, text }`. */
function compile(files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(scratch, name), text);
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const flags = ["--ignoreConfig", "--strict", "--noEmit", "--pretty", "false"];
  const options = { cwd: scratch, encoding: "utf8", maxBuffer: 2 ** 30 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, ...flags, ...Object.keys(files)], options);
  const errors = [...stdout.matchAll(/^(.+?)\((\d+),\d+\): error .*$/gm)];
  if (status !== 0 && errors.length === 0) throw new Error(`The compiler did not run: ${stdout}${stderr}`);
  return errors.map(([text, file, line]) => ({ file, line: Number(line), text }));
}

function fail(lines) {
  for (const line of lines.slice(0, 10)) console.log(`  ${line.slice(0, 240)}`);
  if (lines.length > 0) process.exitCode = 1;
}

function checkDeclarations(label, connectors) {
  const compact = pawl.declareConnectors(connectors, { extraKeys: true });
  const open = pawl.declareConnectors(connectors, { open: true, comments: false });
  const errors = [compact, open].flatMap((text) => compile({ "tools.d.ts": text }).map((error) => error.text));
  const tools = connectors.flatMap((connector) => connector.tools.map((tool) => [connector, tool]));
  // A signature is a method once its connector's name is off, and a description declares all that it does not omit.
  const signatures = tools.map(([connector, tool], index) => {
    const call = pawl.signatureOf(connector, tool).replace(/^[^(]*/, "call");
    return `interface Signature${index} { ${call} }\n`;
  });
  errors.push(...compile({ "tools.d.ts": compact, "signatures.d.ts": signatures.join("") }).map(({ text }) => text));
  console.log(`${label}: ${tools.length} tools, ${Math.round(compact.length / 1000)} kB, ${errors.length} errors`);
  fail(errors);
}

function documentsIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => /\.(json|ya?ml)$/.test(path) && !path.includes("node_modules"))
    .map((path) => join(folder, path))
    .filter((path) => /(^|[{,])\s*"?(openapi|swagger)"?\s*:\s*["']?\d/m.test(readFileSync(path, "utf8")));
}

async function checkOpenApi(label, paths) {
  const connectors = [];
  for (const [index, spec] of paths.entries()) {
    try {
      const connector = pawl.createOpenApiConnector(`api${index}`, { spec, baseUrl: "http://127.0.0.1" });
      connectors.push(connectorOf(connector.name, await connector.list({})));
    } catch (error) {
      fail([`${spec}: ${error.message}`]);
    }
  }
  checkDeclarations(label, connectors);
}

/** Each schema becomes a tool's input, and each instance the argument of one call on a line of its own. */
function checkInstances(open) {
  const tools = [];
  const calls = [];
  for (const [draft, $schema] of Object.entries(DIALECTS)) {
    const folder = join(data, "json-schema/tests", draft);
    for (const file of readdirSync(folder).filter((name) => name.endsWith(".json"))) {
      for (const { schema, description, tests } of readJson(folder, file)) {
        const name = `case${tools.length}`;
        tools.push({ name, input: typeof schema === "boolean" ? schema : { $schema, ...schema } });
        for (const test of tests) {
          const label = `${draft}/${file}: ${description}: ${test.description}`;
          calls.push({ valid: test.valid, label, code: `suite.${name}(${JSON.stringify(test.data)});` });
        }
      }
    }
  }
  const errors = compile({
    "suite.d.ts": pawl.declareConnectors([connectorOf("suite", { tools }, "any")], { open, extraKeys: true }),
    "calls.ts": calls
      .map(({ code }) => code.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029"))
      .join("\n"),
  });
  // Syntax errors would stop the compiler before it checked a call.
  const broken = errors.filter(({ file, text }) => file !== "calls.ts" || /error TS1\d{3}:/.test(text));
  fail(broken.map(({ text }) => text));
  const rejected = [...new Set(errors.filter(({ file }) => file === "calls.ts").map(({ line }) => calls[line - 1]))];
  const tally = (valid) =>
    [rejected, calls].map((list) => list.filter((call) => call.valid === valid).length).join(" of ");
  const form = open ? "as preflight declares them" : "as `pawl types` prints them";
  console.log(`json-schema, ${form}: ${tools.length} schemas; rejected ${tally(true)} valid, ${tally(false)} invalid`);
  fail(rejected.filter(({ valid }) => valid).map(({ label }) => label));
}

checkInstances(true);
checkInstances(false);

const listed = readJson(data, "mcp-tools/github/tools.json");
const tools = (listed.tools ?? listed).map(({ name, description, inputSchema, outputSchema }) => {
  return { name, description, input: inputSchema, output: outputSchema };
});
checkDeclarations("mcp-tools/github", [connectorOf("github", { tools })]);

const stripe = ["spec2.json", "spec3.json"].map((name) => join(data, "openapi/stripe", name));
for (const path of [...stripe, ...documents]) {
  const paths = statSync(path).isDirectory() ? documentsIn(path) : [path];
  await checkOpenApi(paths.length === 1 ? basename(path) : `${basename(path)} (${paths.length} documents)`, paths);
}
