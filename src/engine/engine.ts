import type { Execution } from "../api/execution.ts";
import type { DecisionOptions, FollowOptions, ListOptions, RunOptions, Runtime } from "../api/runtime.ts";
import { PawlError } from "../errors.ts";
import { initialState } from "../journal/fold.ts";
import type { StartRecord } from "../journal/records.ts";
import type { ExecutionState } from "../journal/state.ts";
import { STATUSES } from "../journal/store.ts";
import { awaitingApproval, type Decision, decideApprovals, decideOutcome } from "./host/decisions.ts";
import { Follower } from "./host/follower.ts";
import { type Driven, Host } from "./host/host.ts";
import { findId, JournalReader } from "./host/journal-reader.ts";
import { recordDecisions, requestCancel } from "./host/requests.ts";
import { checkLabel, executionIdFor, startRecordFor } from "./host/start-record.ts";
import type { EngineParts } from "./parts.ts";
import { createServices } from "./services.ts";
import { detailOf, executionOf, summaryOf } from "./view.ts";

const DEFAULT_LIST_LIMIT = 50;
const MAX_LIST_LIMIT = 1000;

/** The `Runtime` that drives executions in this process. */
export function createEngine(parts: EngineParts): Runtime {
  const services = createServices(parts);
  const { store, lease } = services;
  const host = new Host(services);
  let closing: Promise<void> | undefined;

  function checkOpen(): void {
    if (host.closed) throw new PawlError("closed", "The runtime is closed.", { hint: "Create a new one." });
  }

  async function read(prefix: string): Promise<JournalReader> {
    checkOpen();
    return JournalReader.open(store, await findId(store, prefix));
  }

  async function follow(id: string, cursor: number, options: DecisionOptions, started?: Driven): Promise<Execution> {
    const { signal, onEvent, by } = options;
    let cancelling: Promise<void> | undefined;
    const cancel = (): void => {
      cancelling = requestCancel(services, host, id, by);
      cancelling.catch(() => {});
    };
    if (signal?.aborted) cancel();
    else signal?.addEventListener("abort", cancel, { once: true });
    try {
      const follower = new Follower(services, host, id, cursor, onEvent);
      const state = await follower.untilRest(started);
      if (!cancelling || state.ended) return executionOf(state);
      await cancelling;
      return executionOf(await follower.untilRest());
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  async function decide(
    prefix: string,
    options: DecisionOptions,
    plan: (seen: ExecutionState) => (state: ExecutionState) => Decision[],
  ): Promise<Execution> {
    checkLabel("by", options.by);
    const reader = await read(prefix);
    const cursor = reader.length;
    await recordDecisions(services, host, reader, options.by, plan(reader.state));
    return follow(reader.state.id, cursor, options);
  }

  async function run(code: string, options: RunOptions = {}): Promise<Execution> {
    checkOpen();
    const start = await startRecordFor(services, code, options);
    const id = executionIdFor(options);
    const term = await lease.hold();
    const keyed = options.idempotencyKey !== undefined;
    if (keyed && (await store.get(id))) checkSameRun((await JournalReader.open(store, id)).state.start, start);
    else if (!host.driven(id)) {
      checkOpen();
      return follow(id, 0, options, host.drive({ state: initialState(id, start), length: 0, epoch: 1, term }));
    }
    return follow(id, 0, options);
  }

  return {
    run,
    async list(options = {}) {
      checkOpen();
      const { status, principal } = options;
      return (await store.list({ status, principal, limit: listLimit(options) })).map(summaryOf);
    },
    async show(prefix) {
      const { state } = await read(prefix);
      const entry = await store.get(state.id);
      const owned = host.driven(state.id) !== undefined || (entry !== undefined && host.isOwnedElsewhere(entry));
      return detailOf(state, entry?.status === "running" && !owned);
    },
    approve: (prefix, options = {}) =>
      decide(prefix, options, (seen) => {
        const seqs = options.seqs?.length ? options.seqs : awaitingApproval(seen, "approve");
        return (state) => decideApprovals(state, seqs, { verdict: "approve" });
      }),
    reject: (prefix, options = {}) =>
      decide(prefix, options, (seen) => {
        const { reason } = options;
        checkLabel("reason", reason);
        const seqs = options.seqs?.length ? options.seqs : awaitingApproval(seen, "reject");
        return (state) =>
          decideApprovals(state, seqs, { verdict: "reject", reason, ends: !options.continue || undefined });
      }),
    resolve: (prefix, seq, resolution, options = {}) =>
      decide(prefix, options, (seen) => {
        const attempts = seen.calls[seq - 1]?.attempts;
        return (state) => decideOutcome(state, seq, resolution, attempts);
      }),
    async resume(prefix, options: FollowOptions = {}) {
      const { state, length } = await read(prefix);
      return follow(state.id, length, options);
    },
    async cancel(prefix, options = {}) {
      checkLabel("by", options.by);
      const { state, length } = await read(prefix);
      await requestCancel(services, host, state.id, options.by);
      return follow(state.id, length, options);
    },
    close() {
      closing ??= host.close();
      return closing;
    },
  };
}

function listLimit({ limit = DEFAULT_LIST_LIMIT, status = [] }: ListOptions): number {
  const wrong = status.find((each) => !STATUSES.includes(each));
  if (wrong !== undefined) {
    throw new PawlError("invalid_argument", `"${wrong}" is not a status.`, { hint: `Use ${STATUSES.join(", ")}.` });
  }
  if (Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIST_LIMIT) return limit;
  throw new PawlError("invalid_argument", `"limit" must be a whole number from 1 to ${MAX_LIST_LIMIT}.`);
}

function checkSameRun(first: StartRecord, second: StartRecord): void {
  if (first.source === second.source && first.value === second.value) return;
  throw new PawlError("invalid_argument", "This idempotency key was used for another program or input.", {
    hint: "Use a new key for each piece of work.",
  });
}
