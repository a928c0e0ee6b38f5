import { type CallContext, type Progress, ToolError } from "../../catalog/connector.ts";
import { messageOf } from "../../errors.ts";
import type { CallFailure } from "../../journal/failure.ts";
import { callIdOf, pathOf } from "../../journal/state.ts";
import { decode, encode } from "../../values/codec.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { OwnedJournal } from "../drive/owned-journal.ts";
import type { Services } from "../services.ts";
import { type Admitted, argumentsOf, infoOf } from "./admission.ts";
import { failureOf } from "./failures.ts";

const MAX_CHECKPOINT_BYTES = 256 * 1024;
const PROGRESS_EVERY_MS = 100;
const MAX_PROGRESS_LENGTH = 1000;

export type Answer =
  | { kind: "value"; value: Encoded }
  | { kind: "failed"; failure: CallFailure; applied?: boolean }
  /** Only for a write: it may or may not have had its effect. */
  | { kind: "unanswered"; reason: string }
  /** It was called off before it was sent. */
  | { kind: "unsent" };

/** One sending of one call, from its intent to its answer. */
export class Attempt {
  readonly admitted: Admitted;
  readonly #services: Services;
  readonly #journal: OwnedJournal;
  readonly #answered: (answer: Answer) => void;
  #controller: AbortController | undefined;
  #stopTimer: (() => void) | undefined;
  #interruption: CallFailure | undefined;
  #progressAt = Number.NEGATIVE_INFINITY;
  #sent = false;
  #done = false;

  /** `answered` is called exactly once. */
  constructor(services: Services, journal: OwnedJournal, admitted: Admitted, answered: (answer: Answer) => void) {
    this.#services = services;
    this.#journal = journal;
    this.admitted = admitted;
    this.#answered = answered;
  }

  get sent(): boolean {
    return this.#sent;
  }

  send(): void {
    if (this.#done) return;
    this.#sent = true;
    const { call, tool } = this.admitted;
    const ms = tool.definition.timeoutMs ?? this.#journal.state.start.limits.callMs;
    this.#stopTimer = this.#services.clock.after(ms, () =>
      this.interrupt({
        code: "timeout",
        message: `${pathOf(call)} did not answer within ${ms} ms`,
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
    else if (!this.admitted.call.write) this.#finish({ kind: "failed", failure: why });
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
    const { call, source, tool } = this.admitted;
    const { credentials } = source.caller;
    let result: unknown;
    try {
      result = await source.connector.call(tool.definition.name, argumentsOf(call, source), this.#context());
    } catch (thrown) {
      const failure = failureOf(thrown, "tool_error", credentials);
      const definite = thrown instanceof ToolError ? thrown.outcome === "failed" : !this.#interruption;
      if (definite || !call.write) return { kind: "failed", failure };
      return { kind: "unanswered", reason: this.#interruption?.message ?? failure.message };
    }
    try {
      const { hooks } = this.#services;
      const { state } = this.#journal;
      if (hooks.transformResult) result = await hooks.transformResult(infoOf(state, this.admitted), result);
      return { kind: "value", value: encode(result, state.start.limits.maxValueBytes) };
    } catch (thrown) {
      const code = Object(thrown).code === "too_large" ? "result_too_large" : "invalid_result";
      const message = `${pathOf(call)} ran, but its result cannot be kept: ${messageOf(thrown)}`;
      const failure = failureOf({ code, message }, code, credentials);
      if (call.write) failure.hint = "Its effect has happened: do not call it again.";
      return { kind: "failed", failure, applied: true };
    }
  }

  /** Made on demand: most tools never look at their signal, and it costs more than the rest of a quick call. */
  #abortController(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  #context(): CallContext {
    const journal = this.#journal;
    const { state } = journal;
    const { call, source } = this.admitted;
    const connector = source.connector.name;
    const signal = (): AbortSignal => this.#abortController().signal;
    const checkpoint = state.checkpoints.get(connector);
    return {
      principal: source.caller.principal,
      credentials: source.caller.credentials,
      executionId: state.id,
      callId: callIdOf(state, call.seq),
      idempotencyKey: `${state.id}:${call.seq}`,
      get signal(): AbortSignal {
        return signal();
      },
      progress: (update) => this.#progress(typeof update === "string" ? { message: update } : update),
      checkpoint: checkpoint === undefined ? undefined : decode(checkpoint),
      saveCheckpoint: (saved) => {
        const value = encode(saved, MAX_CHECKPOINT_BYTES);
        if (this.#done || value === state.checkpoints.get(connector)) return;
        journal.add({ type: "checkpoint", at: journal.now(), connector, value });
      },
    };
  }

  #progress({ message, progress, total }: Progress): void {
    const at = this.#journal.now();
    if (this.#done || at - this.#progressAt < PROGRESS_EVERY_MS) return;
    this.#progressAt = at;
    this.#journal.add({
      type: "progress",
      at,
      seq: this.admitted.call.seq,
      message: typeof message === "string" ? message.slice(0, MAX_PROGRESS_LENGTH) : undefined,
      progress: Number.isFinite(progress) ? progress : undefined,
      total: Number.isFinite(total) ? total : undefined,
    });
  }
}
