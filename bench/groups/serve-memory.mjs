// One `pawl serve`, weighed as it goes through 50,000 runs.
import { strictEqual } from "node:assert";
import { crowd, printTable, scaled, startServe } from "../serve-rig.mjs";

const CLIENTS = 16;
const STAGES = 10;
/** Late as a share of early. */
const LEVEL = 1.1;

/** @type {import("../main.mjs").Group} */
export default async (context) => {
  const server = await startServe(context, "server");
  const count = scaled(50_000 / STAGES);
  const stages = [];
  for (let stage = 1; stage <= STAGES; stage++) {
    const { perSecond } = await crowd(CLIENTS, count, async (n) =>
      n % 10 === 0 ? server.approve(await server.pause()) : server.run(),
    );
    stages.push({ runs: stage * count, perSecond, ...(await server.weigh()) });
    console.error(`Stage ${stage} of ${STAGES}: ${JSON.stringify(stages.at(-1))}`);
  }
  const ledger = server.ledger();
  for (const entries of [ledger.length, new Set(ledger).size]) strictEqual(entries, STAGES * count);

  // The first stage is the warm-up.
  const [early, late] = [stages[1], stages.at(-1)];
  const verdicts = ["heap", "workerHeap", "rss"]
    .map((key) => late[key] / early[key])
    .map((ratio) => `${ratio.toFixed(2)}, ${ratio <= LEVEL ? "met" : "missed"}`);
  printTable(
    ["after runs", "heap MB", "workers' heaps MB", "RSS MB", "VMs", "runs a second"],
    [
      ...stages.map(({ runs, heap, workerHeap, rss, vms, perSecond }) => [runs, heap, workerHeap, rss, vms, perSecond]),
      [`last to second, at most ${LEVEL}`, ...verdicts, "", ""],
    ],
  );
  const [ms, againstMs] = [1000 / late.perSecond, 1000 / early.perSecond];
  return [{ name: "a run's share of the time, last stage", ms, against: "second stage", againstMs }];
};
