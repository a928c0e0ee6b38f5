import { recordToText } from "../../journal/record-text.ts";
import type { JournalRecord } from "../../journal/records.ts";
import { type ExecutionState, statusOf } from "../../journal/state.ts";
import type { Status } from "../../journal/store.ts";
import type { Services } from "../services.ts";
import { prepareReplay, restore, storedTexts } from "../stored-values.ts";
import type { Decision } from "./decisions.ts";
import type { Host } from "./host.ts";
import { type JournalReader, notFound } from "./journal-reader.ts";

/** One compare-and-set by someone who is not the owner. When it fails, `reader` is brought up to date. */
export async function appendIfUnchanged(
  services: Services,
  reader: JournalReader,
  status: Status,
  make: (at: number) => JournalRecord[],
): Promise<boolean> {
  const { id, lastAt } = reader.state;
  const at = Math.max(Math.floor(services.clock.now()), lastAt);
  const records = await storedTexts(services, id, make(at));
  const result = await services.store.append(id, {
    records,
    ifLength: reader.length,
    index: { status, updatedAt: at },
  });
  if (result === "missing") throw notFound(id);
  if (result !== "appended") await reader.refresh();
  return result === "appended";
}

/** Appends decisions all together. If the journal has moved on, `plan` is asked again. */
export async function recordDecisions(
  services: Services,
  host: Host,
  reader: JournalReader,
  by: string | undefined,
  plan: (state: ExecutionState) => Decision[],
): Promise<void> {
  const { state } = reader;
  for (;;) {
    await restore(
      services,
      state.id,
      reader.records.filter((record) => record.type === "decision"),
    );
    const decisions = plan(state);
    if (decisions.length === 0) break;
    const entry = await services.store.get(state.id);
    if (!entry) throw notFound(state.id);
    const drivesHere = !services.handOff && !host.isOwnedElsewhere(entry);
    if (drivesHere && !state.ended && !decisions.some((decision) => decision.ends)) {
      // This process will carry the execution on, so what would stop it is found before anything is recorded.
      host.checkConnectors(state);
      await prepareReplay(services, state, reader.records);
    }
    const rollsOn = decisions.some((decision) => decision.revert) && !state.rollback?.active;
    const make = (at: number): JournalRecord[] => [
      ...decisions.map((decision) => ({ type: "decision", at, by, ...decision }) as const),
      ...(rollsOn ? [{ type: "rollback", at, by, continues: true } as const] : []),
    ];
    if (await appendIfUnchanged(services, reader, state.ended && !rollsOn ? statusOf(state) : "running", make)) break;
  }
  await host
    .driven(state.id)
    ?.drive.journal.sync()
    .catch(() => {});
}

/** Asks an execution's owner, or whoever takes it over, to end it. */
export async function requestCancel({ store, clock }: Services, host: Host, id: string, by?: string): Promise<void> {
  const driven = host.driven(id);
  if (driven?.drive.cancel(by)) return;
  await driven?.done.catch(() => {});
  for (;;) {
    const status = (await store.get(id))?.status;
    if (status !== "running" && status !== "paused") return;
    const at = Math.floor(clock.now());
    const records = [recordToText({ type: "cancel", at, by })];
    // Bound to the status and not to the length, which a busy owner would keep changing.
    const result = await store.append(id, { records, ifStatus: status, index: { status: "running", updatedAt: at } });
    if (result !== "conflict") return;
  }
}
