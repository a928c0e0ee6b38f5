import type { Execution } from "../../api/execution.ts";
import type { ApproveOptions, DecisionOptions, RejectOptions, Resolution } from "../../api/runtime.ts";
import { checkArguments } from "../../catalog/check-arguments.ts";
import { PawlError } from "../../errors.ts";
import { type ExecutionState, pathOf } from "../../journal/state.ts";
import { encode } from "../../values/codec.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Admission } from "../calls/admission.ts";
import { isToolCall } from "../calls/tool-call.ts";
import { Toolbox } from "../calls/toolbox.ts";
import type { JournalWriter } from "../drive/owned-journal.ts";
import { awaitingApproval, type Decision, decideApprovals, decideInput, decideOutcome } from "../host/decisions.ts";
import type { Desk } from "../host/desk.ts";
import type { JournalReader } from "../host/journal-reader.ts";
import { recordDecisions } from "../host/requests.ts";
import { checkLabel } from "../host/start-record.ts";
import { saveRule } from "../policy/standing-rules.ts";
import type { Services } from "../services.ts";
import { isoTime } from "../views/fields.ts";

async function record(
  desk: Desk,
  reader: JournalReader,
  { by }: DecisionOptions,
  plan: (state: ExecutionState) => Decision[],
): Promise<void> {
  checkLabel("by", by);
  await recordDecisions(desk.services, desk.host, reader, by, plan);
}

/** Whether or not housekeeping has come by, a decision this late must not set going what was left so long ago. */
async function expired(desk: Desk, reader: JournalReader): Promise<boolean> {
  return reader.state.paused && (await desk.housekeeping.expireIfDue(reader));
}

export function approve(desk: Desk, prefix: string, options: ApproveOptions): Promise<Execution> {
  return desk.carryOn(prefix, options, async (reader) => {
    const { state } = reader;
    if (await expired(desk, reader)) return;
    const seqs = options.seqs?.length ? options.seqs : awaitingApproval(state, "approve");
    const value =
      options.args === undefined ? undefined : await editedArguments(desk.services, state, seqs, options.args);
    const standing = options.always ? "always" : options.forRun ? "run" : undefined;
    await record(desk, reader, options, (now) => decideApprovals(now, seqs, { verdict: "approve", value, standing }));
    const calls = options.always ? seqs.flatMap((seq) => state.calls[seq - 1] ?? []) : [];
    for (const [tool, { endpoint }] of new Map(calls.map((call) => [pathOf(call), call]))) {
      const { store, clock } = desk.services;
      await saveRule(store, {
        tool,
        principal: state.start.principal,
        endpoint,
        by: options.by,
        at: isoTime(clock.now()),
      });
    }
  });
}

/** Checked here if this process has the connector. The owner checks them in any case, and asks again if they fail. */
async function editedArguments(
  services: Services,
  state: ExecutionState,
  seqs: readonly number[],
  args: unknown,
): Promise<Encoded> {
  const [seq, other] = seqs;
  if (other !== undefined) {
    throw new PawlError("invalid_argument", "Edited arguments are for one call.", {
      hint: `Name one of ${seqs.slice(0, 20).join(", ")}.`,
    });
  }
  const value = encode(args, state.start.limits.maxValueBytes);
  const call = seq === undefined ? undefined : state.calls[seq - 1];
  if (call?.phase !== "asked" || !isToolCall(call) || !services.connectors.has(call.request.connector)) return value;
  const unwritten: JournalWriter = { state, now: () => state.lastAt, add: () => {}, persist: (work) => work() };
  const toolbox = new Toolbox(services, unwritten);
  const edited = { ...call, request: { ...call.request, value }, approved: true };
  const source = await toolbox.open(call.request.connector);
  await new Admission(services, unwritten, toolbox).admit(edited, source).catch((thrown: unknown) => {
    if (!(thrown instanceof PawlError)) throw thrown;
    throw new PawlError(thrown.code, thrown.message, { hint: "The call still waits. Edit it again, or reject it." });
  });
  return value;
}

export function reject(desk: Desk, prefix: string, options: RejectOptions): Promise<Execution> {
  return desk.carryOn(prefix, options, async (reader) => {
    const { state } = reader;
    if (await expired(desk, reader)) return;
    const { reason } = options;
    checkLabel("reason", reason);
    const seqs = options.seqs?.length ? options.seqs : awaitingApproval(state, "reject");
    const ends = !options.continue || undefined;
    await record(desk, reader, options, (now) => decideApprovals(now, seqs, { verdict: "reject", reason, ends }));
  });
}

export function resolve(
  desk: Desk,
  prefix: string,
  seq: number,
  resolution: Resolution,
  options: DecisionOptions,
): Promise<Execution> {
  return desk.carryOn(prefix, options, async (reader) => {
    const { state } = reader;
    const attempts = state.calls[seq - 1]?.attempts;
    await record(desk, reader, options, (now) => decideOutcome(now, seq, resolution, attempts));
  });
}

export function answer(
  desk: Desk,
  prefix: string,
  seq: number,
  given: unknown,
  options: DecisionOptions,
): Promise<Execution> {
  return desk.carryOn(prefix, options, async (reader) => {
    const { state } = reader;
    if (await expired(desk, reader)) return;
    const inputs = state.calls[seq - 1]?.inputs ?? [];
    const { faults } = await checkArguments({ name: "answer", input: inputs.at(-1)?.request.schema }, given);
    if (faults.length > 0) throw new PawlError("invalid_arguments", `The answer does not fit: ${faults.join("; ")}`);
    const value = encode(given, state.start.limits.maxValueBytes);
    await record(desk, reader, options, (now) => decideInput(now, seq, value, inputs.length));
  });
}
