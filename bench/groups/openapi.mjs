// A very large OpenAPI document: the one that $PAWL_BENCH_GRAPH names, or else a generated one the size of Microsoft Graph's.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { measure, median } from "../measure.mjs";
import { openRuntime } from "../sandboxes.mjs";

const PROBE = fileURLToPath(new URL("../openapi-load.mjs", import.meta.url));
const MAX_MB = 600;
const ROUNDS = 5;

/** @param {string} file */
function generate(file) {
  const many = (length, make) => Array.from({ length }, (_, n) => make(n));
  const ref = (n) => ({ $ref: `#/components/schemas/Thing${n % 2000}` });
  const field = (n) => [`field${n}`, n % 4 === 0 ? ref(n) : { type: "string", description: `Field ${n} of a thing.` }];
  const thing = (n) => [`Thing${n}`, { type: "object", properties: Object.fromEntries(many(20, (k) => field(n + k))) }];
  const operation = (n) => ({
    operationId: `things.list${n}`,
    summary: `List the things of kind ${n}`,
    parameters: many(6, (k) => ({
      name: `option${k}`,
      in: "query",
      schema: { enum: many(12, (j) => `choice ${n}.${j}`) },
    })),
    responses: { 200: { description: "The things", content: { "application/json": { schema: ref(n) } } } },
  });
  const paths = Object.fromEntries(many(11_422, (n) => [`/things${n}`, { get: operation(n) }]));
  const components = { schemas: Object.fromEntries(many(2000, thing)) };
  writeFileSync(file, JSON.stringify({ openapi: "3.0.3", paths, components }));
  return file;
}

/** The document's size, and a read that takes no arguments. @param {string} spec */
function survey(spec) {
  const text = readFileSync(spec, "utf8");
  const paths = Object.entries(JSON.parse(text).paths);
  const count = paths.flatMap(([, item]) => Object.values(item).filter((operation) => operation.responses)).length;
  const [, { get }] = paths.find(
    ([path, { get }]) => !path.includes("{") && get && !get.parameters?.some((p) => p.required),
  );
  return {
    size: `${count.toLocaleString("en")} operations, ${Math.round(text.length / 1e6)} MB`,
    tool: get.operationId,
  };
}

/** @param {string[]} args */
const probe = (...args) => JSON.parse(execFileSync(process.execPath, [PROBE, ...args], { encoding: "utf8" }));

/** @type {import("../main.mjs").Group} */
export default async function openapi({ folder, defer }) {
  const given = process.env.PAWL_BENCH_GRAPH;
  const spec = given ?? generate(join(folder, "generated.json"));
  const { size, tool } = survey(spec);
  const rounds = Array.from({ length: ROUNDS }, (_, n) => ({
    parse: probe("parse", spec),
    call: probe("call", spec, join(folder, `home${n}`), tool),
  }));
  const peak = Math.round(Math.max(...rounds.map(({ call }) => call.peakMb)));

  async function emptyProgram(name, options) {
    const runtime = await openRuntime({ folder: join(folder, name), defer }, options);
    return { run: async () => (await runtime.run("return 1;")).result, expected: 1 };
  }
  const large = await emptyProgram("large", { openapi: { api: { spec } } });
  const empty = await measure({ large, none: await emptyProgram("none", {}) }, { rounds: 201, warmUp: 30 });

  return [
    {
      name: `load and first call: ${given ? basename(given) : "a generated document"}, ${size}; peak ${peak} MB of ${MAX_MB}, ${peak < MAX_MB ? "met" : "missed"}`,
      ms: median(rounds.map(({ call }) => call.ms)),
      against: "JSON.parse",
      againstMs: median(rounds.map(({ parse }) => parse.ms)),
      target: 10,
    },
    { name: "empty program beside it", ms: empty.large, against: "no connector", againstMs: empty.none, target: 1.1 },
  ];
}
