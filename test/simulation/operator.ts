import type { Execution } from "../../src/api/execution.ts";
import type { Runtime } from "../../src/api/runtime.ts";
import { PawlError } from "../../src/errors.ts";
import type { Random } from "./random.ts";
import type { World } from "./world.ts";

/** The key that the ledger knows an effect by: that of the call which made it. */
export function receiptOf({ id, effects, unclaimed }: Execution, seq: number): string {
  const origin =
    effects.find((each) => each.seq === seq)?.reused ?? unclaimed?.find((each) => each.seq === seq)?.origin;
  return origin ? `${origin.executionId}:${origin.seq}` : `${id}:${seq}`;
}

/** A person who restarts what crashes, decides what is asked, and looks in the ledger when an outcome is unknown. */
export class Operator {
  readonly #world: World;
  readonly #random: Random;
  #runtime: Runtime;

  constructor(world: World, random: Random) {
    this.#world = world;
    this.#random = random;
    this.#runtime = world.boot();
  }

  /** Sees a job through until nothing is pending. `takeUp` begins it, and is called again after each fault. */
  async finish(takeUp: (runtime: Runtime) => Promise<Execution>): Promise<Execution> {
    const world = this.#world;
    let execution: Execution | undefined;
    while (execution === undefined || execution.pending.length > 0) {
      if (world.crashed) this.#runtime = world.boot();
      execution = await world
        .until(execution ? this.#decide(execution) : takeUp(this.#runtime))
        .catch((error: unknown) => {
          if (error instanceof PawlError && error.code === "store_failed") return undefined;
          throw error;
        });
    }
    return execution;
  }

  #decide(execution: Execution): Promise<Execution> {
    const [runtime, random] = [this.#runtime, this.#random];
    const { id, status, pending } = execution;
    const { seq, kind, revert } = random.pick(pending);
    if (kind === "approval") {
      if (random.chance(0.2)) return runtime.reject(id, { seqs: [seq], continue: true });
      return runtime.approve(id, random.pick([{ seqs: [seq] }, {}, { forRun: true }]));
    }
    const receipt = receiptOf(execution, seq);
    if ((revert ? this.#world.reverted : this.#world.ledger).has(receipt))
      return runtime.resolve(id, seq, { result: { receipt } });
    const retries = revert || (status === "paused" && random.chance(0.7));
    return runtime.resolve(id, seq, retries ? { retry: true } : { fail: "never arrived" });
  }
}
