import { afterAll, expect, test } from "vitest";
import type { Executor } from "../../src/sandbox/executor.ts";
import { createWorkerExecutor } from "../../src/sandbox/worker-executor.ts";
import { seeded } from "./random.ts";
import { simulate } from "./scenario.ts";
import { FAULT_KINDS } from "./world.ts";

/** PAWL_SIMULATION_SEEDS=200 searches further than a routine run has time for. */
const SEEDS = Array.from({ length: Number(process.env.PAWL_SIMULATION_SEEDS ?? 4) }, (_, seed) => seed);

const executor = createWorkerExecutor({ workers: 1 });
afterAll(() => executor.close());

test.each(SEEDS)("program %i repeats and loses no effect, whichever store write fails, and how", async (seed) => {
  const writes = await simulate(seed, executor);
  expect(writes).toBeGreaterThan(2);
  for (let write = 1; write <= writes; write++) {
    for (const kind of FAULT_KINDS) await simulate(seed, executor, [{ write, kind }]);
  }
});

test.each(SEEDS)("batch %i of further programs survives several faults in one execution", async (batch) => {
  for (let seed = 1000 + batch * 20; seed < 1020 + batch * 20; seed++) {
    const random = seeded(seed);
    const faults = Array.from({ length: 5 }, () => ({ write: 1 + random.below(30), kind: random.pick(FAULT_KINDS) }));
    await simulate(seed, executor, faults);
  }
});

test("the simulation catches a replay that delivers in call order", async () => {
  const broken: Executor = {
    versions: () => executor.versions(),
    close: async () => {},
    async open(spec) {
      const pass = await executor.open(spec);
      return {
        begin: () => pass.begin(),
        stop: () => pass.stop(),
        deliver: (deliveries) => pass.deliver(deliveries.toSorted((a, b) => a.seq - b.seq)),
      };
    },
  };
  const search = async () => {
    for (let seed = 0; seed < 10; seed++) await simulate(seed, broken);
  };
  await expect(search()).rejects.toThrow(/seed \d/);
});
