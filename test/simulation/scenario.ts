import { expect } from "vitest";
import type { Execution } from "../../src/api/execution.ts";
import type { Runtime } from "../../src/api/runtime.ts";
import { Program } from "../../src/engine/drive/program.ts";
import { JournalReader } from "../../src/engine/host/journal-reader.ts";
import { PawlError } from "../../src/errors.ts";
import type { Executor, Outcome } from "../../src/sandbox/executor.ts";
import { generateProgram } from "./programs.ts";
import { type Random, seeded } from "./random.ts";
import { type Fault, World } from "./world.ts";

/** Runs one generated program to its end through the faults, checks it, and gives the number of store writes. */
export async function simulate(seed: number, executor: Executor, faults: readonly Fault[] = []): Promise<number> {
  const random = seeded(seed);
  const code = generateProgram(random);
  const world = new World(random, executor, faults);
  const execution = await operate(world, random, code);
  const label = `seed ${seed}, ${JSON.stringify(faults)}`;
  expect(execution.error, label).toBeUndefined();
  checkLedger(world, execution, label);
  await checkColdReplay(world, executor, execution.id, label);
  return world.writes;
}

/** A person who restarts what crashes, decides what is asked, and looks in the ledger when an outcome is unknown. */
async function operate(world: World, random: Random, code: string): Promise<Execution> {
  let runtime = world.boot();
  let execution: Execution | undefined;
  while (execution === undefined || execution.pending.length > 0) {
    if (world.crashed) runtime = world.boot();
    const next = execution ? decide(runtime, world, random, execution) : runtime.run(code, { idempotencyKey: "job" });
    execution = await world.until(next).catch((error: unknown) => {
      if (error instanceof PawlError && error.code === "store_failed") return undefined;
      throw error;
    });
  }
  return execution;
}

function decide(runtime: Runtime, world: World, random: Random, execution: Execution): Promise<Execution> {
  const { id, status, pending } = execution;
  const { seq, kind } = random.pick(pending);
  if (kind === "approval") {
    if (random.chance(0.2)) return runtime.reject(id, { seqs: [seq], continue: true });
    return runtime.approve(id, random.chance(0.5) ? { seqs: [seq] } : {});
  }
  const receipt = `${id}:${seq}`;
  if (world.ledger.has(receipt)) return runtime.resolve(id, seq, { result: { receipt } });
  return runtime.resolve(
    id,
    seq,
    status === "paused" && random.chance(0.7) ? { retry: true } : { fail: "never arrived" },
  );
}

function checkLedger({ ledger }: World, { id, effects, result }: Execution, label: string): void {
  const repeated = [...ledger].filter(([, times]) => times !== 1);
  expect(repeated, `repeated effects; ${label}`).toEqual([]);
  const applied = effects.filter((effect) => effect.state === "applied").map((effect) => `${id}:${effect.seq}`);
  expect(applied.sort(), `effects on record; ${label}`).toEqual([...ledger.keys()].sort());
  expect(applied, `receipts; ${label}`).toEqual(expect.arrayContaining((result as { receipts: string[] }).receipts));
}

async function checkColdReplay(world: World, executor: Executor, id: string, label: string): Promise<void> {
  const { state } = await JournalReader.open(world.store, id);
  const added: unknown[] = [];
  let outcome: Outcome | undefined;
  const program = await Program.open(executor, {
    state,
    now: () => 0,
    add: (record) => added.push(record),
    requested: () => {},
    finished: (reached) => {
      outcome = reached;
    },
  });
  while (!outcome && !program.idle) await program.advance();
  await program.stop();
  expect(outcome, `cold replay; ${label}`).toMatchObject({ value: state.closing?.value });
  expect(added, `records that replay would add; ${label}`).toEqual([]);
}
