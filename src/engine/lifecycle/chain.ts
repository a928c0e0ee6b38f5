import type { RetryOptions } from "../../api/runtime.ts";
import { PawlError } from "../../errors.ts";
import { appliedEffects, hasUnknownOutcome, stateAfterRollback } from "../../journal/effects.ts";
import type { ArtifactRecord, InheritedRecord, StartRecord } from "../../journal/records.ts";
import { type ExecutionState, statusOf } from "../../journal/state.ts";
import { decode } from "../../values/codec.ts";
import type { JournalReader } from "../host/journal-reader.ts";
import { appendIfUnchanged } from "../host/requests.ts";
import { startRecordFor, successorIdOf } from "../host/start-record.ts";
import type { Services } from "../services.ts";
import { loadValue, restore } from "../stored-values.ts";

function checkFinished(state: ExecutionState, done: string): void {
  const { id } = state;
  if (!state.ended || state.rollback?.active) {
    throw new PawlError("wrong_state", `Execution ${id} is ${statusOf(state)}, so it cannot be ${done} yet.`, {
      hint: "Let it finish, or cancel it first.",
    });
  }
  if (hasUnknownOutcome(state)) {
    throw new PawlError("wrong_state", `Execution ${id} has an unknown outcome, so it cannot be ${done} yet.`, {
      hint: "Find out what happened and resolve it first.",
    });
  }
}

function notLast(state: ExecutionState, done: string, hint: string): PawlError {
  const message = `Execution ${state.id} has been retried as ${state.successor}, and only the last of a chain can be ${done}.`;
  return new PawlError("wrong_state", message, { hint });
}

/** Asks for a rollback, which whoever then owns the execution carries out. One that is under way or done is left be. */
export async function requestRollback(
  services: Services,
  reader: JournalReader,
  by: string | undefined,
): Promise<void> {
  const { state } = reader;
  while (!state.rollback?.active && !state.rollback?.complete) {
    checkFinished(state, "rolled back");
    if (state.successor !== undefined) {
      const begun = await services.store.get(state.successor);
      throw notLast(
        state,
        "rolled back",
        begun ? `Use ${state.successor}.` : "That retry never began: retry again, and roll that back.",
      );
    }
    // Before anything is recorded, so that a damaged artifact leaves the execution as it was.
    await restore(services, state.id, reader.records);
    if (await appendIfUnchanged(services, reader, "running", (at) => [{ type: "rollback", at, by }])) return;
  }
}

interface Repair {
  id: string;
  start: StartRecord;
  /** The effects that still stand, and what their tools saved with them. */
  inherited: (InheritedRecord | ArtifactRecord)[];
}

/**
 * Closes an execution to any other retry or rollback, and gives what its successor begins with. If the process dies
 * before the successor is stored, the next retry takes its place.
 */
export async function beginRepair(
  services: Services,
  reader: JournalReader,
  code: string | undefined,
  options: RetryOptions,
): Promise<Repair> {
  const { state } = reader;
  const id = successorIdOf(state.id, state.start.at);
  for (;;) {
    checkFinished(state, "retried");
    if (state.successor !== undefined && (await services.store.get(id))) throw notLast(state, "retried", `Use ${id}.`);
    const writes = state.writes.flatMap((call) => [call.request, call.settlement, ...call.decisions]);
    await restore(services, state.id, [state.start, ...state.inherited, ...writes]);
    const { source, seed, principal, scope, description, value } = state.start;
    const input = options.input === undefined ? decode(value) : options.input;
    const queue = services.handOff && state.start.queue;
    const given = { queue, ...options, description: options.description ?? description, input, principal, scope };
    const start = { ...(await startRecordFor(services, code ?? source, given)), seed, retryOf: state.id };
    const saved = await savedWithEffects(services, state, start.at);
    const link = (at: number) => [{ type: "retried", at, successor: id } as const];
    if (state.successor === undefined && !(await appendIfUnchanged(services, reader, statusOf(state), link))) continue;
    const inherited = appliedEffects(state)
      .filter((effect) => stateAfterRollback(state, effect.seq) === "applied")
      .map(({ origin, connector, tool, endpoint, failure, values }): InheritedRecord => {
        return {
          type: "inherited",
          at: start.at,
          origin,
          connector,
          tool,
          endpoint,
          failure,
          value: JSON.stringify(values()),
        };
      });
    return { id, start, inherited: [...inherited, ...saved] };
  }
}

/** Copied, since a revert may need them after this execution has been pruned. They belong to no call of the successor. */
async function savedWithEffects(services: Services, state: ExecutionState, at: number): Promise<ArtifactRecord[]> {
  const copies: ArtifactRecord[] = [];
  for (const record of state.artifacts) {
    if (record.seq !== 0 && !state.calls[record.seq - 1]?.write) continue;
    copies.push({ ...record, at, seq: 0, value: await loadValue(services, state.id, record.value) });
  }
  return copies;
}
