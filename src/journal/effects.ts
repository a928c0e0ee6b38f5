import type { Encoded } from "../values/encoded.ts";
import type { CallFailure } from "./failure.ts";
import type { InheritedRecord } from "./records.ts";
import { argumentsText, type Call, type ExecutionState } from "./state.ts";

/** What an `inherited` record's value holds. */
export interface EffectValues {
  /** As the program gave them. */
  asked: Encoded;
  /** As they were sent, if a person edited them. */
  edited?: Encoded;
  result?: Encoded;
}

/** A write that took effect, in this execution or in one that it repairs. */
export interface AppliedEffect {
  /** Its call's number. Effects that no call claimed are numbered on from the last call. */
  seq: number;
  /** The call that made it. */
  origin: { executionId: string; seq: number };
  connector: string;
  tool: string;
  /** Where its connector led when it was made. */
  endpoint: string | undefined;
  /** Why its result could not be kept. */
  failure: CallFailure | undefined;
  /** For a state whose artifacts have been restored. */
  values(): EffectValues;
}

type EffectState = "running" | "applied" | "failed" | "unknown" | "reverted";

/** What became of a call's write, leaving rollback aside. */
export function outcomeOf(call: Call): EffectState | undefined {
  const { settlement, phase } = call;
  if (settlement?.reuses !== undefined) return "applied";
  if (!call.write) return undefined;
  if (settlement) return !settlement.failure || settlement.applied ? "applied" : "failed";
  if (phase === "ruled") return call.decisions.at(-1)?.verdict === "result" ? "applied" : "failed";
  if (phase === "started" || phase === "input" || call.answered) return "running";
  return phase === "unknown" ? "unknown" : undefined;
}

/** The state of an effect that was applied. */
export function stateAfterRollback(state: ExecutionState, seq: number): EffectState {
  const phase = state.reverts.get(seq)?.phase;
  if (phase === "done") return "reverted";
  if (phase === "sent") return "running";
  return phase === "unknown" ? "unknown" : "applied";
}

export function inheritedValues(record: InheritedRecord): EffectValues {
  return JSON.parse(record.value) as EffectValues;
}

/** The effects of earlier executions in the chain, oldest first. */
function inheritedEffects(state: ExecutionState): AppliedEffect[] {
  return state.inherited.map((record, index) => ({
    seq: state.claims.get(index) ?? state.calls.length + 1 + index,
    origin: record.origin,
    connector: record.connector,
    tool: record.tool,
    endpoint: record.endpoint,
    failure: record.failure,
    values: () => inheritedValues(record),
  }));
}

/** Every effect of the chain that ends in this execution, oldest first, whether or not it has been reverted. */
export function appliedEffects(state: ExecutionState): AppliedEffect[] {
  const own = state.writes.flatMap((call): AppliedEffect[] => {
    const { seq, request, settlement, tool, endpoint } = call;
    if (outcomeOf(call) !== "applied" || request.type !== "call" || tool === undefined) return [];
    const values = (): EffectValues => ({
      asked: request.value,
      edited: call.edit && argumentsText(call),
      result: settlement ? settlement.value : call.decisions.at(-1)?.value,
    });
    const origin = { executionId: state.id, seq };
    return [{ seq, origin, connector: request.connector, tool, endpoint, failure: settlement?.failure, values }];
  });
  return [...inheritedEffects(state), ...own];
}

/** Whether any write or revert may or may not have happened. For an execution that nobody is driving. */
export function hasUnknownOutcome(state: ExecutionState): boolean {
  const inDoubt = (phase: string): boolean => phase === "unknown" || phase === "started" || phase === "sent";
  return [...state.writes, ...state.reverts.values()].some(({ phase }) => inDoubt(phase));
}
