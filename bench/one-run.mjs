// `FOLDER SHAPE SIZE`, in a process of its own, so that the peak of its memory belongs to one run. Prints the run's time
// and how far that peak lies above an idle runtime.
import { deepStrictEqual } from "node:assert";
import { makeOrders, openByRegion } from "./orders.mjs";
import { openRuntime } from "./sandboxes.mjs";

const [folder, shape, size] = process.argv.slice(2);
let orders = [];
const run = async ({ n }) => n;
const tools = {
  read: { readOnly: true, run },
  write: { run },
  ask: { run },
  orders: { readOnly: true, run: () => orders },
};
const limits = { maxCalls: 200_000, memoryMb: 1024, maxValueBytes: 64 * 2 ** 20 };
const runtime = await openRuntime(
  { folder, defer() {} },
  { tools: { t: tools }, policy: { allow: ["t.write"] }, limits },
);

const inTurn = (tool) => `let sum = 0; for (let n = 1; n <= input; n++) sum += await t.${tool}({ n });`;
const summing = (source, n) => ({ start: () => runtime.run(source, { input: n }), expected: (n * (n + 1)) / 2 });

/** Each gives the work to time, and its result. */
const SHAPES = {
  reads: (n) => summing(`${inTurn("read")} return sum;`, n),
  writes: (n) => summing(`${inTurn("write")} return sum;`, n),
  together: (n) =>
    summing(
      `const all = await Promise.all(Array.from({ length: input }, (_, n) => t.read({ n: n + 1 })));
       return all.reduce((sum, n) => sum + n, 0);`,
      n,
    ),
  async resume(n) {
    const { start, expected } = summing(`${inTurn("read")} return await t.ask({ n: sum });`, n);
    const { id } = await start();
    return { start: () => runtime.approve(id), expected };
  },
  result(megabytes) {
    orders = makeOrders(megabytes * 1e6);
    const start = () => runtime.run(`return (${openByRegion})(await t.orders({}));`);
    return { start, expected: openByRegion(orders) };
  },
};

async function timed(amount) {
  const { start, expected } = await SHAPES[shape](amount);
  const began = performance.now();
  const { result, error } = await start();
  const ms = performance.now() - began;
  deepStrictEqual({ result, error }, { result: expected, error: undefined });
  return ms;
}

await runtime.run("return 1;");
const idle = process.memoryUsage.rss();
for (let round = 0; round < 10; round++) await timed(shape === "result" ? 0.2 : 300);
const ms = await timed(Number(size));
console.log(JSON.stringify({ ms, megabytes: (process.resourceUsage().maxRSS * 1024 - idle) / 2 ** 20 }));
await runtime.close();
