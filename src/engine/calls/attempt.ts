import { type CallContext, ToolError } from "../../catalog/connector.ts";
import { messageOf } from "../../errors.ts";
import type { CallFailure } from "../../journal/failure.ts";
import { encode } from "../../values/codec.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { JournalWriter } from "../drive/owned-journal.ts";
import type { Services } from "../services.ts";
import { traceCall } from "../telemetry.ts";
import { contextOf } from "./call-context.ts";
import { failureOf, isUnanswered } from "./failures.ts";
import type { Source } from "./toolbox.ts";

/** A call or a revert, ready to go to its connector. */
export interface Sending {
  seq: number;
  path: string;
  idempotencyKey: string;
  source: Source;
  write: boolean;
  timeoutMs: number | undefined;
  perform(context: CallContext): Promise<unknown>;
  transform?: (result: unknown) => unknown;
  /** Shown each result that is kept, and its encoding. */
  observe?: (result: unknown, value: Encoded) => void;
  /** Set if the result must not be stored. */
  digest?: (value: Encoded) => Promise<string>;
}

export type Answer =
  | { kind: "value"; value: Encoded; digest?: string }
  | { kind: "failed"; failure: CallFailure; applied?: boolean }
  /** Only for a write: it may or may not have had its effect. */
  | { kind: "unanswered"; reason: string }
  /** It was called off before it was sent. */
  | { kind: "unsent" };

/** One sending, from its intent to its answer. */
export class Attempt {
  readonly #services: Services;
  readonly #journal: JournalWriter;
  readonly #sending: Sending;
  readonly #answered: (answer: Answer) => void;
  #controller: AbortController | undefined;
  #stopTimer: (() => void) | undefined;
  #interruption: CallFailure | undefined;
  #sent = false;
  #done = false;

  /** `answered` is called exactly once. */
  constructor(services: Services, journal: JournalWriter, sending: Sending, answered: (answer: Answer) => void) {
    this.#services = services;
    this.#journal = journal;
    this.#sending = sending;
    this.#answered = answered;
  }

  get sent(): boolean {
    return this.#sent;
  }

  send(): void {
    if (this.#done) return;
    this.#sent = true;
    const { path, timeoutMs = this.#journal.state.start.limits.callMs } = this.#sending;
    this.#stopTimer = this.#services.clock.after(timeoutMs, () =>
      this.interrupt({
        code: "timeout",
        message: `${path} did not answer within ${timeoutMs} ms`,
        hint: "Ask for less in one call, or raise limits.callMs.",
      }),
    );
    void this.#call().then((answer) => this.#finish(answer));
  }

  /** Signals the tool. A read fails at once; a write gets a grace in which to answer. */
  interrupt(why: CallFailure): void {
    if (this.#done || this.#interruption) return;
    this.#interruption = why;
    this.#stopTimer?.();
    if (!this.#sent) this.#finish({ kind: "unsent" });
    else if (!this.#sending.write) this.#finish({ kind: "failed", failure: why });
    else {
      const { graceMs } = this.#journal.state.start.limits;
      const giveUp = (): void => this.#finish({ kind: "unanswered", reason: why.message });
      this.#stopTimer = this.#services.clock.after(graceMs, giveUp);
    }
    this.#abortController().abort(
      new DOMException(why.message, why.code === "timeout" ? "TimeoutError" : "AbortError"),
    );
  }

  #finish(answer: Answer): void {
    if (this.#done) return;
    this.#done = true;
    this.#stopTimer?.();
    this.#answered(answer);
  }

  async #call(): Promise<Answer> {
    const { seq, path, idempotencyKey, source, write, perform, transform, observe, digest } = this.#sending;
    const { credentials } = source.caller;
    const signal = (): AbortSignal => this.#abortController().signal;
    let result: unknown;
    try {
      const context = contextOf(this.#journal, { seq, idempotencyKey, source, signal, isOver: () => this.#done });
      result = await traceCall(path, context.callId, () => perform(context));
    } catch (thrown) {
      const failure = failureOf(thrown, "tool_error", credentials);
      const definite = !isUnanswered(thrown) && (thrown instanceof ToolError || !this.#interruption);
      if (definite || !write) return { kind: "failed", failure };
      return { kind: "unanswered", reason: this.#interruption?.message ?? failure.message };
    }
    try {
      if (transform) result = await transform(result);
      const value = encode(result, this.#journal.state.start.limits.maxValueBytes);
      observe?.(result, value);
      return { kind: "value", value, digest: digest && (await digest(value)) };
    } catch (thrown) {
      const code = Object(thrown).code === "too_large" ? "result_too_large" : "invalid_result";
      const message = `${path} ran, but its result cannot be kept: ${messageOf(thrown)}`;
      const failure = failureOf({ code, message }, code, credentials);
      if (write) failure.hint = "Its effect has happened: do not call it again.";
      return { kind: "failed", failure, applied: true };
    }
  }

  /** Made on demand: most tools never look at their signal, and it costs more than the rest of a quick call. */
  #abortController(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }
}
