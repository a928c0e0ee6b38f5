import type { Execution } from "../../api/execution.ts";
import type { RetryOptions, RunOptions } from "../../api/runtime.ts";
import { PawlError } from "../../errors.ts";
import { initialState } from "../../journal/fold.ts";
import type { JournalRecord, StartRecord } from "../../journal/records.ts";
import { OwnedJournal } from "../drive/owned-journal.ts";
import type { Desk } from "../host/desk.ts";
import { JournalReader } from "../host/journal-reader.ts";
import { executionIdFor, startRecordFor } from "../host/start-record.ts";
import { scopeReaches } from "../policy/policy.ts";
import { loadValue } from "../stored-values.ts";
import { beginRepair } from "./chain.ts";
import { checkSnippetUse, findSnippet } from "./snippets.ts";

async function begin(
  desk: Desk,
  id: string,
  start: StartRecord,
  first: JournalRecord[],
  options: RunOptions,
): Promise<Execution> {
  if (desk.services.handOff) return beginElsewhere(desk, id, start, first, options);
  const { host } = desk;
  const term = await desk.services.lease.hold();
  desk.checkOpen();
  const started = host.driven(id) ?? host.drive({ state: initialState(id, start), length: 0, epoch: 1, term }, first);
  const execution = await desk.follow(id, 0, options, started);
  desk.housekeeping.nudge();
  return execution;
}

/** Commits the execution with no owner. Following it puts it on its queue. */
async function beginElsewhere(
  desk: Desk,
  id: string,
  start: StartRecord,
  first: JournalRecord[],
  options: RunOptions,
): Promise<Execution> {
  const unheard = { committed(): void {}, foreign(): void {}, trouble(): void {}, lost(): void {} };
  const ownership = { state: initialState(id, start), length: 0, epoch: 0, term: 0 };
  const journal = new OwnedJournal(desk.services, ownership, unheard);
  for (const record of first) journal.add(record);
  await journal.commit().catch((error: PawlError) => {
    if (error.code === "exists") return;
    const hint = `If execution ${id} was stored after all, a worker will run it. Look before you run the program anew.`;
    throw new PawlError(error.code, error.message, { hint: `${error.hint ?? ""} ${hint}`.trim(), cause: error });
  });
  const execution = await desk.follow(id, 0, options);
  desk.housekeeping.nudge();
  return execution;
}

/** For an id that is derived, and so may have been taken by another program in the meantime. */
async function isSameRun({ services }: Desk, id: string, start: StartRecord): Promise<boolean> {
  const stored = (await JournalReader.open(services.store, id)).state.start;
  return stored.source === start.source && (await loadValue(services, id, stored.value)) === start.value;
}

export async function run(desk: Desk, code: string, options: RunOptions): Promise<Execution> {
  desk.checkOpen();
  const start = await startRecordFor(desk.services, code, options);
  const id = executionIdFor(options);
  if (options.idempotencyKey === undefined) return begin(desk, id, start, [], options);
  const execution = (await desk.services.store.get(id)) ? undefined : await begin(desk, id, start, [], options);
  if (await isSameRun(desk, id, start)) return execution ?? desk.follow(id, 0, options);
  throw new PawlError("invalid_argument", "This idempotency key was used for another program or input.", {
    hint: "Use a new key for each piece of work.",
  });
}

export async function retry(
  desk: Desk,
  prefix: string,
  code: string | undefined,
  options: RetryOptions,
): Promise<Execution> {
  const { id, start, inherited } = await beginRepair(desk.services, await desk.read(prefix), code, options);
  const execution = await begin(desk, id, start, inherited, options);
  if (await isSameRun(desk, id, start)) return execution;
  throw new PawlError("wrong_state", `Someone else retried execution ${start.retryOf} first, as ${id}.`, {
    hint: `Use ${id}.`,
  });
}

export async function runSnippet(desk: Desk, name: string, options: RunOptions): Promise<Execution> {
  desk.checkOpen();
  const { store, globals } = desk.services;
  const snippet = await findSnippet(store, name, desk.services.catalog.snippetViewer(options));
  const connectors = [...globals].filter((spellings) => scopeReaches(options.scope, spellings)).map(([each]) => each);
  await checkSnippetUse(snippet, options.input, connectors);
  return run(desk, snippet.code, {
    ...options,
    description: options.description ?? `snippet ${name}@${snippet.version}`,
  });
}
