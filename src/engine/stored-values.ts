import { PawlError } from "../errors.ts";
import type { ArtifactStore } from "../journal/artifact-store.ts";
import { isLarge, isReference, storeArtifact, wholeValue } from "../journal/artifacts.ts";
import { isWithheld, recordToText } from "../journal/record-text.ts";
import type { JournalRecord, SettledRecord } from "../journal/records.ts";
import type { ExecutionState } from "../journal/state.ts";
import type { Encoded } from "../values/encoded.ts";

interface Storage {
  artifacts: ArtifactStore | undefined;
}

/** Records as the store takes them. A large value is on disk as an artifact before the record that names it. */
export async function storedTexts(
  { artifacts }: Storage,
  id: string,
  records: readonly JournalRecord[],
): Promise<string[]> {
  const texts: string[] = [];
  for (const record of records) {
    const value = artifacts && "value" in record && !isWithheld(record) ? record.value : undefined;
    if (!artifacts || value === undefined || !isLarge(value)) texts.push(recordToText(record));
    else texts.push(recordToText({ ...record, value: await storeArtifact(artifacts, id, value) } as JournalRecord));
  }
  return texts;
}

export function loadValue({ artifacts }: Storage, id: string, value: Encoded): Promise<Encoded> {
  if (artifacts) return wholeValue(artifacts, id, value);
  if (!isReference(value)) return Promise.resolve(value);
  const hint = "Give the runtime the artifact store that the execution was started with.";
  return Promise.reject(
    new PawlError("artifact_damaged", `Execution ${id} has artifacts, which are not here.`, { hint }),
  );
}

/** Only the program needs a tool's large result, and only once, so an owner keeps just the reference. */
export function isLetGo(state: ExecutionState, record: JournalRecord): record is SettledRecord & { value: Encoded } {
  return (
    record.type === "settled" && record.value !== undefined && state.calls[record.seq - 1]?.request.type === "call"
  );
}

/** Makes sure that a replay will find every value, and restores those that an owner keeps. */
export async function prepareReplay(
  storage: Storage,
  state: ExecutionState,
  records: readonly JournalRecord[],
): Promise<void> {
  for (const record of records) {
    if (!("value" in record) || record.value === undefined || !isReference(record.value)) continue;
    if (isLetGo(state, record)) await loadValue(storage, state.id, record.value);
    else await restore(storage, state.id, [record]);
  }
}

/** Puts whole values back, in place, into records that hold references. What tools saved is read only on request. */
export async function restore(
  storage: Storage,
  id: string,
  records: Iterable<JournalRecord | undefined>,
): Promise<void> {
  for (const record of records) {
    if (!record || !("value" in record) || record.value === undefined || record.type === "artifact") continue;
    if (isReference(record.value)) record.value = await loadValue(storage, id, record.value);
  }
}
