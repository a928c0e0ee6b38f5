import { isDeepStrictEqual } from "node:util";
import { checkArguments } from "../../catalog/check-arguments.ts";
import type { Claims } from "../../catalog/connector.ts";
import { messageOf, PawlError } from "../../errors.ts";
import { inheritedValues } from "../../journal/effects.ts";
import type { SettledRecord } from "../../journal/records.ts";
import { argumentsText, callIdOf, type ExecutionState } from "../../journal/state.ts";
import { decode, encode } from "../../values/codec.ts";
import { render } from "../../values/render.ts";
import type { JournalWriter } from "../drive/owned-journal.ts";
import type { CallInfo } from "../parts.ts";
import { judge, type Ruling, stricter } from "../policy/policy.ts";
import { findRule } from "../policy/standing-rules.ts";
import type { Services } from "../services.ts";
import type { Sending } from "./attempt.ts";
import { Inheritance } from "./inheritance.ts";
import { argumentsFor, type ToolCall } from "./tool-call.ts";
import type { FoundTool, Source, Toolbox } from "./toolbox.ts";

interface Question {
  reason: string;
  /** No standing approval answers it. */
  personal?: boolean;
  situation?: string;
}

/** A call whose tool exists, whose arguments fit, and that policy does not deny. */
export interface Admitted extends FoundTool {
  call: ToolCall;
  claims: Claims;
  /** Set if a person must approve it first. */
  question?: Question;
  /** The standing approval that spares it a question. */
  covered?: string;
}

/** A call that an inherited effect answers. */
export interface Reused {
  settlement: SettledRecord;
}

/** Not by spreading, which V8 does several times more slowly. */
function admittedOf({ source, index, tool, pinnedTool, paths }: FoundTool, call: ToolCall, claims: Claims): Admitted {
  return { source, index, tool, pinnedTool, paths, call, claims };
}

export function infoOf(state: ExecutionState, { call, source, tool, claims }: Admitted): CallInfo {
  return {
    executionId: state.id,
    seq: call.seq,
    callId: callIdOf(state, call.seq),
    tool: `${source.connector.name}.${tool.definition.name}`,
    args: argumentsFor(source.connector, argumentsText(call)),
    principal: state.start.principal,
    claims: { ...claims },
  };
}

async function situated(
  state: ExecutionState,
  { call, source, tool }: Admitted,
  question: Question,
): Promise<Question> {
  if (!tool.definition.situation) return question;
  const saved = state.checkpoints.get(source.connector.name);
  const caller = {
    ...source.caller,
    executionId: state.id,
    checkpoint: saved === undefined ? undefined : decode(saved),
  };
  const situation = await tool.definition.situation(argumentsFor(source.connector, argumentsText(call)), caller);
  return situation === undefined ? question : { ...question, situation, reason: `${question.reason}; ${situation}` };
}

/** The question to put again, if an approved call would no longer run in the situation that was shown with it. */
export async function questionIfMoved(state: ExecutionState, admitted: Admitted): Promise<Question | undefined> {
  const { call } = admitted;
  const question = await situated(state, admitted, {
    reason: `it was approved to run ${call.situation}, but that has changed`,
  });
  return question.situation === call.situation ? undefined : question;
}

export function sendingOf({ hooks, digests, shapes }: Services, journal: JournalWriter, admitted: Admitted): Sending {
  const { call, source, tool, pinnedTool } = admitted;
  const { connector } = source;
  const { name, timeoutMs } = tool.definition;
  const withheld = !call.write && [tool, pinnedTool].some((each) => each?.definition.replay === "reexecute");
  return {
    seq: call.seq,
    path: `${connector.name}.${name}`,
    idempotencyKey: `${journal.state.id}:${call.seq}`,
    source,
    write: call.write,
    inputs: call.inputs,
    situation: call.approved ? call.situation : undefined,
    timeoutMs,
    perform: (context) => connector.call(name, argumentsFor(connector, argumentsText(call)), context),
    transform: hooks.transformResult && ((result) => hooks.transformResult?.(infoOf(journal.state, admitted), result)),
    observe(result, value) {
      if (withheld || tool.definition.output !== undefined) return;
      // What the program sees is the decoded value, but decoding a large one only to sample it would cost too much.
      shapes.learn(source.caller.principal, connector.name, name, () =>
        value.length < 100_000 ? decode(value) : result,
      );
    },
    digest: withheld ? (value) => journal.persist(() => digests.of(journal.state.id, call.seq, value)) : undefined,
  };
}

/** Decides whether a call may be sent. Rejects with the reason why it may not. */
export class Admission {
  readonly #services: Services;
  readonly #journal: JournalWriter;
  readonly #toolbox: Toolbox;
  #inheritance: Inheritance | undefined;

  constructor(services: Services, journal: JournalWriter, toolbox: Toolbox) {
    this.#services = services;
    this.#journal = journal;
    this.#toolbox = toolbox;
  }

  async admit(call: ToolCall, source: Source): Promise<Admitted | Reused> {
    const found = await this.#toolbox.find(source, call.tool ?? call.request.name);
    const args = argumentsFor(source.connector, argumentsText(call));
    let ruling = this.#judge(found, args);
    const repair = this.#repair(call, found, ruling.claims);
    if (repair && "settlement" in repair) return repair;
    try {
      if (ruling.verdict !== "deny") {
        if (found.tool.definition.input !== undefined || found.tool.definition.validate) await this.#check(found, args);
        if (found.tool.definition.interpret) ruling = await this.#judgeAsRead(found, args, ruling);
      }
      if (ruling.verdict !== "deny") {
        if (this.#services.resolvePolicy) ruling = await this.#consult(call, found, ruling);
      }
      if (ruling.verdict === "deny") throw denied(found, ruling);
    } catch (thrown) {
      if (!call.edit || call.attempts > 0) throw thrown;
      // The program is not to blame for a person's edit: the call waits again, as the program made it.
      const question = { reason: `its edited arguments were refused. ${messageOf(thrown)}`, personal: true };
      return { ...found, call, claims: ruling.claims, question };
    }
    const admitted = admittedOf(found, call, ruling.claims);
    const question = this.#question(call, found, ruling, repair);
    if (!question) return admitted;
    const covered = question.personal ? undefined : await this.#standingApproval(found);
    if (covered) return Object.assign(admitted, { covered });
    return {
      ...admitted,
      question: call.phase === "asked" ? question : await situated(this.#journal.state, admitted, question),
    };
  }

  #judge({ source, index, tool, pinnedTool, paths }: FoundTool, args: unknown): Ruling {
    const { policy } = this.#services;
    const { pinnedPolicy } = this.#toolbox;
    const now = judge(policy, { paths, trust: index.snapshot.trust, claims: tool.definition }, args);
    if (pinnedPolicy === policy && source.pinned === index) return now;
    const claims = (pinnedTool ?? tool).definition;
    return stricter(now, judge(pinnedPolicy, { paths, trust: source.pinned.snapshot.trust, claims }, args));
  }

  async #judgeAsRead(found: FoundTool, args: unknown, asGiven: Ruling): Promise<Ruling> {
    const read = await found.tool.definition.interpret?.(args);
    if (isDeepStrictEqual(read, args)) return asGiven;
    const ruling = stricter(asGiven, this.#judge(found, read));
    if (ruling.verdict === "allow") return ruling;
    return {
      ...ruling,
      reason: `${ruling.reason}; the tool reads its arguments as ${render(read, { maxLength: 1000 })}`,
    };
  }

  /** What the effects of earlier executions mean for this call, if its tool has some that are unclaimed. */
  #repair(
    call: ToolCall,
    { paths: [path = ""], tool, index }: FoundTool,
    claims: Claims,
  ): Reused | Question | undefined {
    const { state } = this.#journal;
    if (state.inherited.length === 0 || call.attempts > 0 || (call.approved && !call.edit)) return undefined;
    this.#inheritance ??= new Inheritance(state);
    if (!this.#inheritance.hasUnclaimed(path)) return undefined;
    const reuses = this.#inheritance.match(path, argumentsText(call));
    const effect = reuses === undefined ? undefined : state.inherited[reuses];
    if (!effect) {
      return { reason: "an earlier execution made other calls to this tool, and this may repeat one", personal: true };
    }
    // A read whose claim is not believed was recorded as a write, but its result ages like any read's.
    if (claims.stale || tool.definition.readOnly || effect.endpoint !== index.snapshot.endpoint) {
      return { reason: "an earlier execution made this call, but its result may be out of date", personal: true };
    }
    const head = { type: "settled", at: 0, seq: call.seq, tool: tool.definition.name, reuses } as const;
    if (effect.failure) return { settlement: { ...head, failure: effect.failure, applied: true } };
    return { settlement: { ...head, value: inheritedValues(effect).result ?? encode(undefined) } };
  }

  async #check({ tool, paths }: FoundTool, args: unknown): Promise<void> {
    const { faults, warning } = await checkArguments(tool.definition, args);
    const journal = this.#journal;
    const text = warning && `${paths[0]}: ${warning}`;
    if (text && !journal.state.warnings.includes(text)) journal.add({ type: "warning", at: journal.now(), text });
    if (faults.length > 0) {
      throw new PawlError("invalid_arguments", `Wrong arguments for ${paths[0]}: ${faults.join("; ")}`);
    }
  }

  async #consult(call: ToolCall, found: FoundTool, ruling: Ruling): Promise<Ruling> {
    const info = infoOf(this.#journal.state, admittedOf(found, call, ruling.claims));
    try {
      const verdict = (await this.#services.resolvePolicy?.(info, ruling.verdict)) ?? ruling.verdict;
      if (verdict === ruling.verdict) return ruling;
      if (verdict !== "allow" && verdict !== "ask" && verdict !== "deny") throw new Error("it gave no verdict");
      return { ...ruling, verdict, reason: "the host's policy says so" };
    } catch (thrown) {
      return { ...ruling, verdict: "deny", reason: `the host's policy failed (${messageOf(thrown)})` };
    }
  }

  #question(call: ToolCall, { source, index }: FoundTool, ruling: Ruling, repair?: Question): Question | undefined {
    const { endpoint } = index.snapshot;
    if (call.phase === "asked") return { reason: call.reason ?? ruling.reason, personal: call.personal };
    const { name, place } = source.connector;
    const placeAtStart = this.#journal.state.start.connectors.find((each) => each.name === name)?.place ?? place;
    const moved = endpoint !== source.pinned.snapshot.endpoint || place !== placeAtStart;
    if (call.approved && (!moved || call.endpoint === endpoint)) return undefined;
    if (moved) {
      const reason = `its connector now leads to ${endpoint ?? "another place"}, not where this execution began`;
      return { reason, personal: true };
    }
    return repair ?? (ruling.verdict === "allow" || call.attempts > 0 ? undefined : { reason: ruling.reason });
  }

  async #standingApproval({ paths: [path = ""], index }: FoundTool): Promise<string | undefined> {
    const journal = this.#journal;
    const { start, standing } = journal.state;
    if (start.approveAll) return "all calls of this execution";
    const decision = standing.get(path);
    if (decision) return `the approval of call ${decision.seq}`;
    const { store } = this.#services;
    const rule = await journal.persist(() => findRule(store, path, start.principal, index.snapshot.endpoint));
    return rule && `rule ${rule.id}`;
  }
}

function denied({ paths }: FoundTool, ruling: Ruling): PawlError {
  return new PawlError("denied", `${paths[0]} is denied: ${ruling.reason}.`, {
    hint: "Do the job without this call, or ask the person who sets the policy.",
  });
}
