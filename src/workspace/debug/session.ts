import { randomBytes } from "node:crypto";
import { hasCode, messageOf, PawlError } from "../../errors.ts";
import type { Adapter } from "./adapters.ts";
import { REQUEST_MS } from "./client.ts";
import { describeStop, frameId, localsOf, members, type StopView, type Variable } from "./inspect.ts";
import { clip, read } from "./messages.ts";
import type { Patience } from "./patience.ts";
import type { Place } from "./place.ts";
import type { Breakpoint, Plan, Target } from "./target.ts";
import { Targets } from "./targets.ts";
import type { Output, Transcript } from "./transcript.ts";

const WAIT_MS = 30_000;
const DESCRIBE_MS = 10_000;
const MAX_RESULT_LENGTH = 20_000;
const PAGE = 200;

type DebugState = "running" | "stopped" | "exited";

export interface PlacedBreakpoint {
  path: string;
  /** Where the adapter put it. */
  line: number;
  /** False until its code is loaded, too. */
  verified: boolean;
  message?: string;
}

/** Where a program is, and what it has written since the last report. */
export interface DebugReport extends StopView, Output {
  session: string;
  state: DebugState;
  /** The wait ended with the program still running. */
  timedOut: boolean;
  reason?: string;
  description?: string;
  exitCode?: number;
  /** Why the report is incomplete, or why the adapter ended early. */
  error?: string;
}

export interface Evaluation {
  result: string;
  type?: string;
  reference?: number;
  timedOut?: true;
}

/** One program under a debugger. Its methods reject with a `PawlError`. */
export class DebugSession {
  /** Random, so that a session of an earlier process is never taken for a new one. */
  readonly id: string;
  readonly adapter: string;
  readonly transcript: Transcript;
  readonly #targets: Targets;
  readonly #place: Place;
  readonly #breakpoints: Map<string, readonly Breakpoint[]>;
  readonly #evaluateContext: string;

  constructor(place: Place, adapter: Adapter, plan: Plan) {
    this.id = `${adapter.name}-${randomBytes(5).toString("hex")}`;
    this.adapter = adapter.name;
    this.#place = place;
    this.#breakpoints = new Map(plan.breakpoints);
    this.#evaluateContext = adapter.evaluateContext ?? "watch";
    this.#targets = new Targets(place, adapter, { ...plan, breakpoints: this.#breakpoints });
    this.transcript = this.#targets.transcript;
  }

  get state(): DebugState {
    if (this.#targets.isEnding) return "exited";
    return this.#targets.current?.stop ? "stopped" : "running";
  }

  /** Why the adapter or its environment went away under it, if one did. */
  get failure(): PawlError | undefined {
    return this.#targets.failure;
  }

  /** Called once, by `Debugger`. */
  begin(signal?: AbortSignal): Promise<void> {
    return this.#targets.begin(signal);
  }

  /** Reports at the next stop or the exit, or at once if it is there already. Running out of patience is no error. */
  async wait({ timeoutMs = WAIT_MS, signal }: Patience = {}): Promise<DebugReport> {
    await this.#targets.settled({ timeoutMs, signal });
    return this.#report();
  }

  /** If it is running already, this only waits. */
  async continue(patience?: Patience): Promise<DebugReport> {
    return this.state === "stopped" ? this.#move(this.#stopped(), "continue", patience) : this.wait(patience);
  }

  async step(kind: "over" | "into" | "out" = "over", patience?: Patience): Promise<DebugReport> {
    return this.#move(this.#stopped(), { over: "next", into: "stepIn", out: "stepOut" }[kind], patience);
  }

  async pause(patience?: Patience): Promise<DebugReport> {
    return this.state === "running" ? this.#move(this.#live(), "pause", patience) : this.wait(patience);
  }

  /** Replaces the breakpoints of one file. */
  async setBreakpoints(
    path: string,
    breakpoints: readonly Breakpoint[],
    patience?: Patience,
  ): Promise<PlacedBreakpoint[]> {
    this.#live().requireSupport(breakpoints);
    const real = await this.#place.locate(path, "source file");
    this.#breakpoints.set(real, breakpoints);
    const targets = [...this.#targets.live].filter((each) => each.isConfigurable);
    await Promise.all(targets.map((each) => each.setBreakpoints(real, breakpoints, patience)));
    return this.breakpoints();
  }

  breakpoints(): PlacedBreakpoint[] {
    return [...this.#breakpoints].flatMap(([path, wanted]) =>
      wanted.map(({ line }, index) => {
        const answers = this.#targets.answered.map((each) => each.placed.get(path)?.[index]);
        const { verified = false, message, ...placed } = answers.find((each) => each?.verified) ?? answers[0] ?? {};
        const at = "line" in placed && placed.line ? placed.line : line;
        return { path: this.#place.show(path), line: at, verified, ...(message && { message: clip(message, 500) }) };
      }),
    );
  }

  /** `frame` is a depth in the stack. An expression that outlasts `timeoutMs` may be running still. */
  async evaluate(expression: string, options: Patience & { frame?: number } = {}): Promise<Evaluation> {
    const { frame = 0, timeoutMs = REQUEST_MS, signal } = options;
    const target = this.#stopped();
    const id = await frameId(target, frame, { timeoutMs: DESCRIBE_MS, signal }).catch((cause: unknown) => {
      if (!hasCode(cause, "timeout")) throw cause;
      throw new PawlError("adapter_busy", "The adapter does not answer: an earlier expression may still be running.", {
        hint: "Try again later, or terminate the session.",
      });
    });
    try {
      // `timeoutMs` is not in the protocol. The Node adapter ends the expression by it.
      const args = { expression, frameId: id, context: this.#evaluateContext, timeoutMs };
      const body = await target.request("evaluate", args, { timeoutMs, signal });
      const { result = "", type, variablesReference: reference } = read("evaluate", body);
      return { result: clip(result, MAX_RESULT_LENGTH), ...(type && { type }), ...(reference && { reference }) };
    } catch (error) {
      if (hasCode(error, "timeout")) return { result: "", timedOut: true };
      throw error;
    }
  }

  /** The members of `reference`, or else the locals of a frame, a page at a time. */
  async variables(
    options: Patience & { reference?: number; frame?: number; offset?: number } = {},
  ): Promise<{ variables: Variable[]; total: number }> {
    const { reference, frame = 0, offset = 0, timeoutMs, signal } = options;
    const patience = { timeoutMs, signal };
    const target = this.#stopped();
    const all = reference
      ? await members(target, reference, patience)
      : await localsOf(target, await frameId(target, frame, patience), patience);
    return { variables: all.slice(offset, offset + PAGE), total: all.length };
  }

  /** Any request of the protocol. Gives the body of its response. */
  async request(command: string, args?: unknown, patience?: Patience): Promise<unknown> {
    return this.#live().request(command, args, patience);
  }

  /** Ends a launched program, or detaches from an attached one. Harmless once it has ended. */
  async terminate(): Promise<DebugReport> {
    await this.#targets.end();
    return this.#report();
  }

  /** As `terminate`, with no report. */
  close(): Promise<void> {
    return this.#targets.end();
  }

  #live(): Target {
    const { current, exitCode, failure } = this.#targets;
    if (current) return current;
    const how = failure?.message ?? (exitCode === undefined ? "" : `The program exited with code ${exitCode}.`);
    throw new PawlError("session_ended", `The debug session ${this.id} has ended. ${how}`.trim(), {
      hint: "Start a new one, with a breakpoint before the program's end.",
    });
  }

  #stopped(): Target {
    const target = this.#live();
    if (target.stop) return target;
    throw new PawlError("not_stopped", `The program of ${this.id} is running.`, {
      hint: "Pause it, or wait for a breakpoint.",
    });
  }

  async #move(target: Target, command: string, { timeoutMs = WAIT_MS, signal }: Patience = {}): Promise<DebugReport> {
    const threadId = await target.threadId({ timeoutMs: DESCRIBE_MS, signal });
    const deadline = performance.now() + timeoutMs;
    try {
      await target.request(command, { threadId }, { timeoutMs: Math.max(timeoutMs, DESCRIBE_MS), signal });
    } catch (error) {
      // A stop or an end that got there first is the answer.
      const isOvertaken = !this.#targets.live.has(target) || (command === "pause" && target.stop);
      if (!isOvertaken && !hasCode(error, "adapter_ended", "aborted")) throw error;
    }
    return this.wait({ timeoutMs: Math.max(0, Math.round(deadline - performance.now())), signal });
  }

  async #report(): Promise<DebugReport> {
    const target = this.#targets.current;
    const stop = target?.stop;
    const view: StopView = {};
    let error: string | undefined;
    if (target && stop) {
      await describeStop(target, this.#place, view, { timeoutMs: DESCRIBE_MS }).catch((cause: unknown) => {
        error = messageOf(cause);
      });
    }
    if (this.#targets.isEnding) await this.#targets.end();
    const state = this.#targets.isEnding ? "exited" : stop ? "stopped" : "running";
    const { exitCode, failure } = this.#targets;
    const description = [...new Set([stop?.text, stop?.description])].filter(Boolean).join(": ");
    error = failure?.message ?? error;
    return {
      session: this.id,
      state,
      ...(state === "stopped" && { reason: stop?.reason ?? "pause", ...view }),
      ...(state === "stopped" && description && { description: clip(description, 2000) }),
      ...(state === "exited" && exitCode !== undefined && { exitCode }),
      ...(error && { error }),
      ...this.transcript.takeRecent(),
      timedOut: state === "running",
    };
  }
}
