// A `pawl serve` that holds 10,000 paused runs, against one that holds 100.
import { ok } from "node:assert";
import { measure } from "../measure.mjs";
import { crowd, printTable, scaled, startServe } from "../serve-rig.mjs";

const CLIENTS = 16;
const FEW = 100;
/** Each of at most 4 worker threads keeps up to 4 blank VMs for the runs to come. */
const SPARE_VMS = 16;
/** The two times should be equal. This leaves room for noise. */
const TARGET = 1.25;

const JOBS = {
  "approve the oldest, to its end": (server, paused) => ({ run: () => server.approve(paused.shift()) }),
  "a new run": (server) => ({ run: async () => (await server.run()).status, expected: "completed" }),
  "a new run that pauses": (server) => ({ run: async () => (await server.pause()).status, expected: "paused" }),
  "list 50 that are paused": (server) => ({
    run: async () => (await server.send("GET", "/v1/executions?status=paused")).items.length,
    expected: 50,
  }),
};

async function startWithPaused(context, name, count) {
  const server = await startServe(context, name);
  await crowd(CLIENTS, scaled(2000), async () => server.approve(await server.pause()));
  const before = await server.weigh();
  const { results: paused } = await crowd(CLIENTS, count, server.pause);
  return { server, paused, before, after: await server.weigh() };
}

/** @type {import("../main.mjs").Group} */
export default async (context) => {
  const count = Math.max(FEW, scaled(10_000));
  const [few, many] = [await startWithPaused(context, "few", FEW), await startWithPaused(context, "many", count)];
  const { before, after } = many;
  ok(after.vms <= SPARE_VMS, `${after.vms} VMs are alive, though every run is paused.`);
  const sizes = ["heap", "workerHeap", "rss"];
  printTable(
    ["paused runs", "heap", "workers' heaps", "RSS", "VMs"],
    [
      ["none, MB", ...sizes.map((key) => before[key]), before.vms],
      [`${count.toLocaleString("en")}, MB`, ...sizes.map((key) => after[key]), after.vms],
      ["bytes for each", ...sizes.map((key) => Math.round(((after[key] - before[key]) * 1e6) / count)), ""],
    ],
  );

  const rows = [];
  for (const [name, job] of Object.entries(JOBS)) {
    const contenders = { few: job(few.server, few.paused), many: job(many.server, many.paused) };
    const times = await measure(contenders, { rounds: 41, warmUp: 10 });
    rows.push({
      name: `${name}, among ${count.toLocaleString("en")} paused`,
      ms: times.many,
      against: `among ${FEW}`,
      againstMs: times.few,
      target: TARGET,
    });
  }
  return rows;
};
