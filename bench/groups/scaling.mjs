// Time and memory for each call, or each megabyte, as the job grows a hundredfold or tenfold.
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { printTable } from "../serve-rig.mjs";

const SCRIPT = fileURLToPath(new URL("../one-run.mjs", import.meta.url));
const CALLS = [1000, 10_000, 100_000];
const JOBS = [
  { shape: "reads", name: "sequential reads", sizes: CALLS },
  { shape: "together", name: "reads under Promise.all", sizes: CALLS },
  { shape: "writes", name: "durable writes", sizes: CALLS },
  { shape: "resume", name: "calls, then a resume", sizes: CALLS },
  { shape: "result", name: "MB in one result", sizes: [5, 15, 50] },
];

/** @type {import("../main.mjs").Group} */
export default async ({ folder }) => {
  const [table, rows] = [[], []];
  for (const { shape, name, sizes } of JOBS) {
    const each = sizes.map((size) => {
      const args = [SCRIPT, mkdtempSync(join(folder, shape)), shape, String(size)];
      const { ms, megabytes } = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
      table.push([`${size.toLocaleString("en")} ${name}`, ms, megabytes]);
      return (ms / size) * sizes[0];
    });
    const [least, most] = [sizes[0], sizes.at(-1)].map((size) => size.toLocaleString("en"));
    rows.push({
      name: `each ${least} of ${most} ${name}`,
      ms: each.at(-1),
      against: `${least} alone`,
      againstMs: each[0],
      target: 1.5,
    });
  }
  printTable(["one run", "ms", "peak MB above idle"], table);
  return rows;
};
