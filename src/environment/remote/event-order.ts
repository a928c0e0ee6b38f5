import * as z from "zod/mini";
import type { OutputStream } from "../process.ts";
import { bytes } from "../wire/message.ts";

export type ProcessEvent =
  | { kind: "output"; stream: OutputStream; chunk: Uint8Array }
  | { kind: "exited"; exitCode: number }
  | { kind: "closed" };

export const outputEvent = z.object({ seq: z.int(), stream: z.enum(["stdout", "stderr", "pty"]), chunk: bytes });
export const retained = z.object({
  chunks: z.array(outputEvent),
  nextSeq: z.int(),
  exitCode: z.nullish(z.int()),
  closed: z.boolean(),
});

/** Passes on a process's events once each and in order, however they arrive. */
export class EventOrder {
  /** The number of the last one passed on. */
  passed = 0;
  readonly #early = new Map<number, ProcessEvent>();
  readonly #pass: (event: ProcessEvent, seq: number) => void;
  #exitKnown = false;

  constructor(pass: (event: ProcessEvent, seq: number) => void) {
    this.#pass = pass;
  }

  add(seq: number, event: ProcessEvent): void {
    if (seq <= this.passed) return;
    this.#exitKnown ||= event.kind === "exited";
    this.#early.set(seq, event);
    for (let next = this.#early.get(this.passed + 1); next; next = this.#early.get(this.passed + 1)) {
      this.#early.delete(++this.passed);
      this.#pass(next, this.passed);
    }
  }

  /** Takes in what `process/read` gave. That does not number the exit, so one gap can be it. False if output is lost. */
  merge({ chunks, nextSeq, exitCode, closed }: z.infer<typeof retained>): boolean {
    for (const { seq, ...output } of chunks) this.add(seq, { kind: "output", ...output });
    if (closed) this.add(nextSeq - 1, { kind: "closed" });
    const held = [...this.#early.keys()].filter((seq) => seq < nextSeq).length;
    const missing = Math.max(0, nextSeq - 1 - this.passed - held);
    if (typeof exitCode !== "number" || this.#exitKnown || missing !== 1) return missing === 0;
    this.add(this.passed + 1, { kind: "exited", exitCode });
    return true;
  }
}
