// Real workers behind `pawl serve --no-worker`, with the journal and the queue in one PostgreSQL.
import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const LEASE_MS = 3000;
const TAKEOVERS = 3;
const RUNS = 80;
const CONCURRENCY = 5;
const WAIT_MS = 1000;
const BUSY_RUNS = 200;

/** The system tests' own parts, which are TypeScript. */
async function loadParts(folder) {
  const outfile = join(folder, "parts.mjs");
  const contents = 'export * from "./test/support/postgres.ts"; export * from "./test/system/cluster/fleet.ts";';
  const stdin = { contents, resolveDir: CHECKOUT };
  await build({ stdin, outfile, bundle: true, packages: "external", format: "esm", platform: "node" });
  return import(pathToFileURL(outfile).href);
}

/** @type {import("../main.mjs").Group} */
export default async ({ folder, defer }) => {
  const { startPostgres, createFleet, request, until } = await loadParts(folder);
  // On a disk, where the usual temporary folder may be held in memory.
  const postgres = await startPostgres({}, existsSync("/var/tmp") ? "/var/tmp" : undefined);
  defer(() => postgres.stop());

  async function withFleet(config, work) {
    const store = await postgres.freshDatabase();
    const fleet = createFleet(CHECKOUT, mkdtempSync(join(folder, "fleet-")), { store, ...config });
    return work(fleet).finally(() => fleet.stop());
  }

  /** The longest time from the signal until another worker has the held call in flight again. */
  const takeover = (signal) =>
    withFleet({ leaseMs: LEASE_MS }, async (fleet) => {
      const server = await fleet.server();
      const workers = await Promise.all(Array.from({ length: TAKEOVERS + 1 }, () => fleet.worker()));
      await request(server, "", { code: 'await bank.look({ hold: "never" });' });
      let longest = 0;
      for (let round = 0; round < TAKEOVERS; round++) {
        const { pid } = await until(() => fleet.looks()[round]);
        workers.find((worker) => worker.process.pid === pid).process.kill(signal);
        const began = performance.now();
        await until(() => fleet.looks()[round + 1]);
        longest = Math.max(longest, performance.now() - began);
      }
      return longest;
    });

  async function timeRuns(server, count, ms) {
    const code = `await bank.look({ ms: ${ms / 2} }); await bank.note({ run: "r", step: 1, ms: ${ms / 4} });`;
    const began = performance.now();
    const answers = Array.from({ length: count }, async () => (await request(server, "?wait=120", { code })).json());
    const failed = (await Promise.all(answers)).find(({ status }) => status !== "completed");
    if (failed) throw new Error(`A run did not complete: ${JSON.stringify(failed)}`);
    return performance.now() - began;
  }

  /** With no workers, the server drives the runs itself. */
  const throughput = (workers, concurrency, runs, ms) =>
    withFleet({}, async (fleet) => {
      const server = await (workers > 0 ? fleet.server() : fleet.start("serve"));
      await Promise.all(Array.from({ length: workers }, () => fleet.worker("--concurrency", String(concurrency))));
      await timeRuns(server, runs, 0);
      return timeRuns(server, runs, ms);
    });

  const rows = [];
  for (const signal of ["SIGSTOP", "SIGKILL"]) {
    const name = `takeover after ${signal}, longest of ${TAKEOVERS}`;
    rows.push({ name, ms: await takeover(signal), against: "two leases", againstMs: 2 * LEASE_MS, target: 1 });
  }
  for (const workers of [1, 2, 4]) {
    const ms = await throughput(workers, CONCURRENCY, RUNS, WAIT_MS);
    const name = `${RUNS} runs that wait, ${workers} × ${CONCURRENCY} places (${((RUNS / ms) * 1000).toFixed(1)} a second)`;
    rows.push({ name, ms, against: "the waiting alone", againstMs: (RUNS * WAIT_MS) / (workers * CONCURRENCY) });
  }
  const [ms, againstMs] = [await throughput(1, 20, BUSY_RUNS, 0), await throughput(0, 0, BUSY_RUNS, 0)];
  return [...rows, { name: `${BUSY_RUNS} runs that do not wait, 1 worker`, ms, against: "no queue", againstMs }];
};
