// A state folder that has been in use for long, against a young one.
import { join } from "node:path";
import { measure } from "../measure.mjs";
import { openRuntime } from "../sandboxes.mjs";

const AT_ONCE = 4;
/** The two times should be equal. This leaves room for noise. */
const TARGET = 1.25;

/**
 * @param {import("../main.mjs").Context} context
 * @param {number} count
 */
async function openWithHistory(context, count) {
  const runtime = await openRuntime(context, { home: join(context.folder, String(count)) });
  for (let n = 0; n < count; n += AT_ONCE) {
    await Promise.all(Array.from({ length: AT_ONCE }, () => runtime.run("return 1;")));
  }
  return runtime;
}

/** @type {Record<string, (runtime: import("../../src/index.ts").Runtime) => import("../measure.mjs").Contender>} */
const JOBS = {
  list: (runtime) => ({ run: async () => (await runtime.list({ limit: 20 })).length, expected: 20 }),
  "a new run": (runtime) => ({ run: async () => (await runtime.run("return 1;")).result, expected: 1 }),
};

/** @type {import("../main.mjs").Group} */
export default async (context) => {
  const [young, old] = [await openWithHistory(context, 100), await openWithHistory(context, 10_000)];
  const rows = [];
  for (const [name, job] of Object.entries(JOBS)) {
    const { few, many } = await measure({ few: job(young), many: job(old) }, { rounds: 41, warmUp: 10 });
    rows.push({
      name: `${name} among 10,000 executions`,
      ms: many,
      against: "among 100",
      againstMs: few,
      target: TARGET,
    });
  }
  return rows;
};
