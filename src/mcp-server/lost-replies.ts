import { createHash } from "node:crypto";

const MOST_KEPT = 10;

interface Call {
  name: string;
  args: Record<string, unknown>;
}

/** What becomes of a call that follows lost replies. */
interface Sequel extends Call {
  /** For the model, after the reply. */
  notes: string[];
}

/** A model that tries again may well word its description anew. */
function keyOf({ name, args }: Call): string {
  const same = name === "run_code" ? [args.code, args.repair] : args;
  return createHash("sha256")
    .update(JSON.stringify([name, same]))
    .digest("hex");
}

/**
 * The calls that one client gave up on, most often by its timeout, after its user had been asked about them. No reply
 * may follow a cancel, so the model has not heard of their executions, and would start them again.
 */
export class LostReplies {
  /** The key of the call, by the id of its execution. */
  readonly #calls = new Map<string, string>();

  add(call: Call, executionId: string): void {
    if (call.name === "wait_run") return;
    this.#calls.set(executionId, keyOf(call));
    const [oldest] = this.#calls.keys();
    if (oldest !== undefined && this.#calls.size > MOST_KEPT) this.#calls.delete(oldest);
  }

  /** The repeat of a lost call waits for its execution. Any other call goes ahead. Each loss is told once. */
  sequelTo(call: Call): Sequel {
    const sequel: Sequel = { name: call.name, args: call.args, notes: [] };
    if (this.#calls.size === 0) return sequel;
    const key = keyOf(call);
    const [repeated] = [...this.#calls].find(([, lost]) => lost === key) ?? [];
    for (const id of this.#calls.keys()) {
      const lead = `Your client gave up on an earlier call, which had started run ${id}.`;
      if (id === repeated)
        sequel.notes.push(`${lead} This call repeats it, so it started nothing and tells of that run.`);
      else if (id !== call.args.id) sequel.notes.push(`${lead} Do not start it again: call wait_run with that id.`);
    }
    this.#calls.clear();
    return repeated === undefined ? sequel : { ...sequel, name: "wait_run", args: { id: repeated } };
  }
}
