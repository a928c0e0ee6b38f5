// Carrying on after a pause: the journal is read, and the program is run again on its recorded results.
import { measure } from "../measure.mjs";
import { openRuntime } from "../sandboxes.mjs";

const tools = { read: { readOnly: true, run: async ({ n }) => ({ value: n * 2 }) }, write: { run: ({ sum }) => sum } };

async function readThenWrite(t) {
  let sum = 0;
  for (let n = 0; n < 1000; n++) sum += (await t.read({ n })).value;
  return await t.write({ sum });
}

/** @type {import("../main.mjs").Group} */
export default async (context) => {
  const runtime = await openRuntime(context, { tools: { t: tools } });
  const start = () => runtime.run(`return await (${readThenWrite})(t);`);
  const { live, resume } = await measure(
    {
      live: { run: async () => (await start()).status, expected: "paused" },
      resume: { prepare: start, run: async ({ id }) => (await runtime.approve(id)).result, expected: 999_000 },
    },
    { rounds: 21, warmUp: 10 },
  );
  return [{ name: "resume after 1,000 calls", ms: resume, against: "Pawl's live run", againstMs: live, goal: 0.3 }];
};
