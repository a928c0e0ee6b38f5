import { recordToText } from "../../journal/record-text.ts";
import { type ExecutionState, statusOf } from "../../journal/state.ts";
import type { Services } from "../services.ts";
import type { Decision } from "./decisions.ts";
import type { Host } from "./host.ts";
import { type JournalReader, notFound } from "./journal-reader.ts";

/** Appends decisions in one compare-and-set. If the journal has moved on, `plan` is asked again. */
export async function recordDecisions(
  { store, clock }: Services,
  host: Host,
  reader: JournalReader,
  by: string | undefined,
  plan: (state: ExecutionState) => Decision[],
): Promise<void> {
  const { state } = reader;
  for (let decisions = plan(state); decisions.length > 0; decisions = plan(state)) {
    const entry = await store.get(state.id);
    if (!entry) throw notFound(state.id);
    const carriesOnHere = !host.isOwnedElsewhere(entry) && !decisions.some((decision) => decision.ends);
    if (carriesOnHere) host.checkConnectors(state);
    const at = Math.max(Math.floor(clock.now()), state.lastAt);
    const records = decisions.map((decision) => recordToText({ type: "decision", at, by, ...decision }));
    const index = { status: state.ended ? statusOf(state) : "running", updatedAt: at };
    if ((await store.append(state.id, { records, ifLength: reader.length, index })) === "appended") break;
    await reader.refresh();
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
