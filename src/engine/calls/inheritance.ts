import { createHash } from "node:crypto";
import { inheritedValues } from "../../journal/effects.ts";
import type { ExecutionState } from "../../journal/state.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Queue } from "./queue.ts";

/** The effects that a repair inherits, found by tool and arguments. */
export class Inheritance {
  readonly #state: ExecutionState;
  readonly #byCall = new Map<string, Queue<number>>();
  readonly #byTool = new Map<string, Queue<number>>();

  constructor(state: ExecutionState) {
    this.#state = state;
    const file = (map: Map<string, Queue<number>>, key: string, index: number): void => {
      const queue = map.get(key) ?? new Queue();
      queue.push(index);
      map.set(key, queue);
    };
    for (const [index, record] of state.inherited.entries()) {
      const path = `${record.connector}.${record.tool}`;
      const { asked, edited } = inheritedValues(record);
      file(this.#byTool, path, index);
      for (const args of edited === undefined ? [asked] : [asked, edited]) file(this.#byCall, keyOf(path, args), index);
    }
  }

  hasUnclaimed(path: string): boolean {
    return this.#firstUnclaimed(this.#byTool.get(path)) !== undefined;
  }

  /** The index of the oldest unclaimed effect with these arguments, as the old program or a person gave them. */
  match(path: string, args: Encoded): number | undefined {
    return this.#firstUnclaimed(this.#byCall.get(keyOf(path, args)));
  }

  #firstUnclaimed(queue: Queue<number> | undefined): number | undefined {
    while (queue?.first !== undefined && this.#state.claims.has(queue.first)) queue.shift();
    return queue?.first;
  }
}

/** A corrected program may well write the same properties in another order. */
function keyOf(path: string, args: Encoded): string {
  const sorted = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const tagged = args.startsWith("~");
  const text = JSON.stringify([path, tagged, JSON.parse(tagged ? args.slice(1) : args)], sorted);
  return createHash("sha256").update(text).digest("base64");
}
