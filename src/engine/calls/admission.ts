import { checkArguments } from "../../catalog/check-arguments.ts";
import type { Claims } from "../../catalog/connector.ts";
import { messageOf, PawlError } from "../../errors.ts";
import type { RequestRecord } from "../../journal/records.ts";
import { type Call, callIdOf, type ExecutionState } from "../../journal/state.ts";
import { decode } from "../../values/codec.ts";
import { toLosslessJson } from "../../values/json.ts";
import type { OwnedJournal } from "../drive/owned-journal.ts";
import type { CallInfo } from "../parts.ts";
import { judge, type Ruling, stricter } from "../policy/policy.ts";
import type { Services } from "../services.ts";
import type { FoundTool, Source, Toolbox } from "./toolbox.ts";

export type ToolCall = Call & { request: Extract<RequestRecord, { type: "call" }> };

export function isToolCall(call: Call): call is ToolCall {
  return call.request.type === "call";
}

/** A call whose tool exists, whose arguments fit, and that policy does not deny. */
export interface Admitted extends FoundTool {
  call: ToolCall;
  claims: Claims;
  /** Why a person must approve it first, if one must. */
  question: string | undefined;
}

/** A fresh copy of a call's arguments, as its connector takes them. */
export function argumentsOf(call: ToolCall, source: Source): unknown {
  const { value } = call.request;
  const args = decode(value);
  return source.connector.values === "json" && value.startsWith("~") ? toLosslessJson(args) : args;
}

export function infoOf(state: ExecutionState, admitted: Omit<Admitted, "question">): CallInfo {
  const { call, source, tool, claims } = admitted;
  return {
    executionId: state.id,
    seq: call.seq,
    callId: callIdOf(state, call.seq),
    tool: `${source.connector.name}.${tool.definition.name}`,
    args: argumentsOf(call, source),
    principal: state.start.principal,
    claims: { ...claims },
  };
}

/** Decides whether a call may be sent. Rejects with the reason why it may not. */
export class Admission {
  readonly #services: Services;
  readonly #journal: OwnedJournal;
  readonly #toolbox: Toolbox;

  constructor(services: Services, journal: OwnedJournal, toolbox: Toolbox) {
    this.#services = services;
    this.#journal = journal;
    this.#toolbox = toolbox;
  }

  async admit(call: ToolCall, source: Source): Promise<Admitted> {
    const found = await this.#toolbox.find(source, call.tool ?? call.request.name);
    const args = argumentsOf(call, source);
    let ruling = this.#judge(found, args);
    if (ruling.verdict !== "deny") {
      await this.#check(found, args);
      if (this.#services.resolvePolicy) ruling = await this.#consult(call, found, ruling);
    }
    if (ruling.verdict === "deny") {
      throw new PawlError("denied", `${found.paths[0]} is denied: ${ruling.reason}.`, {
        hint: "Do the job without this call, or ask the person who sets the policy.",
      });
    }
    return { ...found, call, claims: ruling.claims, question: this.#question(call, found, ruling) };
  }

  #judge({ source, index, tool, pinnedTool, paths }: FoundTool, args: unknown): Ruling {
    const { policy } = this.#services;
    const { pinnedPolicy } = this.#toolbox;
    const now = judge(policy, { paths, trust: index.snapshot.trust, claims: tool.definition }, args);
    if (pinnedPolicy === policy && source.pinned === index) return now;
    const claims = (pinnedTool ?? tool).definition;
    return stricter(now, judge(pinnedPolicy, { paths, trust: source.pinned.snapshot.trust, claims }, args));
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
    const info = infoOf(this.#journal.state, { ...found, call, claims: ruling.claims });
    try {
      const verdict = (await this.#services.resolvePolicy?.(info, ruling.verdict)) ?? ruling.verdict;
      if (verdict === ruling.verdict) return ruling;
      if (verdict !== "allow" && verdict !== "ask" && verdict !== "deny") throw new Error("it gave no verdict");
      return { ...ruling, verdict, reason: "the host's policy says so" };
    } catch (thrown) {
      return { ...ruling, verdict: "deny", reason: `the host's policy failed (${messageOf(thrown)})` };
    }
  }

  #question(call: ToolCall, { source, index }: FoundTool, ruling: Ruling): string | undefined {
    const { endpoint } = index.snapshot;
    if (call.phase === "asked") return call.reason;
    const moved = endpoint !== source.pinned.snapshot.endpoint;
    if (call.approved && (!moved || call.endpoint === endpoint)) return undefined;
    if (moved) return `its connector now leads to ${endpoint ?? "another place"}, not where this execution began`;
    const cleared = ruling.verdict === "allow" || call.attempts > 0 || this.#journal.state.start.approveAll;
    return cleared ? undefined : ruling.reason;
  }
}
