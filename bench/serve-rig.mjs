// The built `pawl serve` in a process of its own, and clients that reach it over loopback.
import { deepStrictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { startWeighed } from "./weighed.mjs";

const PAWL = new URL("../dist/pawl.js", import.meta.url);
const programOf = (tool) => `const entry = await t.read({ n: input }); return await t.${tool}({ entry });`;

/** $PAWL_BENCH_SCALE shrinks or stretches the counts of runs: 0.1 gives a quick look. */
export const scaled = (count) => Math.ceil(count * Number(process.env.PAWL_BENCH_SCALE ?? 1));

/**
 * @param {import("./main.mjs").Context} context
 * @param {string} name Of its folder.
 * @param {{ maxRuns?: number }} [serve]
 */
export async function startServe(context, name, serve = {}) {
  const cwd = join(context.folder, name);
  const home = join(cwd, "state");
  mkdirSync(cwd);
  copyFileSync(new URL("./serve-tools.mjs", import.meta.url), join(cwd, "tools.mjs"));
  const config = { tools: { t: "./tools.mjs" }, policy: { allow: ["t.write"] }, serve };
  writeFileSync(join(cwd, "pawl.json"), JSON.stringify(config));
  const token = randomUUID();
  const env = { PATH: process.env.PATH, HOME: cwd, PAWL_HOME: home, PAWL_TOKEN: token };
  const child = startWeighed(context, PAWL, ["serve", "--config", "pawl.json", "--port", "0", "--json"], { cwd, env });
  const { url } = JSON.parse(await child.output());
  const agent = new Agent({ keepAlive: true });
  context.defer(() => agent.destroy());
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const tally = { started: 0, refusals: 0 };

  /** Only a refusal with Retry-After is sent again. Any other fault fails the group. */
  async function send(method, path, body) {
    for (;;) {
      const [response] = await once(
        request(url + path, { method, headers, agent }).end(JSON.stringify(body)),
        "response",
      );
      const answer = await json(response);
      if (response.statusCode < 300) return answer;
      const seconds = response.headers["retry-after"];
      if (!seconds) throw new Error(`${path} answered ${response.statusCode}: ${JSON.stringify(answer)}`);
      tally.refusals++;
      await delay(seconds * 1000);
    }
  }

  async function start(tool) {
    const input = tally.started++;
    const { id, status, result } = await send("POST", "/v1/executions?wait=300", { code: programOf(tool), input });
    return { id, status, result, entry: input * 2 };
  }

  return {
    home,
    tally,
    send,
    kill: child.kill,
    weigh: () => child.weigh(),
    ledger: () => readFileSync(join(cwd, "ledger.txt"), "utf8").trimEnd().split("\n").map(Number),
    /** One read and one write, to the end. */
    async run() {
      const run = await start("write");
      deepStrictEqual([run.status, run.result], ["completed", run.entry]);
      return run;
    },
    /** One read, and a write that waits for a person. */
    async pause() {
      const run = await start("guarded");
      deepStrictEqual(run.status, "paused");
      return run;
    },
    async approve({ id, entry }) {
      const { status, result } = await send("POST", `/v1/executions/${id}/approve?wait=300`, {});
      deepStrictEqual([status, result], ["completed", entry]);
    },
  };
}

/**
 * Does `job` `count` times. Each client begins its next as soon as its last is answered.
 * @template Result
 * @param {number} clients
 * @param {number} count
 * @param {(n: number) => Promise<Result>} job
 */
export async function crowd(clients, count, job) {
  const [results, times] = [[], []];
  const began = performance.now();
  let next = 0;
  async function client() {
    while (next < count) {
      const start = performance.now();
      results.push(await job(next++));
      times.push(performance.now() - start);
    }
  }
  await Promise.all(Array.from({ length: clients }, client));
  times.sort((a, b) => a - b);
  return {
    results,
    perSecond: count / ((performance.now() - began) / 1000),
    percentile: (share) => times[Math.ceil((share / 100) * count) - 1],
  };
}

/** Prints figures that are no pair of times, as a Markdown table. */
export function printTable(header, rows) {
  const text = (cell) => cell.toLocaleString("en", { maximumFractionDigits: cell < 100 ? 1 : 0 });
  const lines = [header, header.map((_, at) => (at === 0 ? "---" : "--:")), ...rows];
  console.log(`\n${lines.map((cells) => `| ${cells.map(text).join(" | ")} |`).join("\n")}`);
}
