import { isDeepStrictEqual } from "node:util";
import { jsonSchema, type ModelMessage, type Schema } from "ai";
import type { Execution } from "../api/execution.ts";
import { messageOf, PawlError } from "../errors.ts";
import type { Reach } from "../model-tools/reach.ts";
import { toDisplayJson } from "../values/json.ts";

export const APPROVAL_TOOL = "request_approval";
/** More than this many waiting calls are put to the person in several requests. */
const MAX_CALLS = 100;

/** The input of `request_approval`, which is what the SDK's approval request shows to the person. */
export interface ApprovalRequest {
  id: string;
  seqs: number[];
  /** What the program says that it does. */
  description: string;
  /** From the journal, whatever the model wrote. */
  calls: { seq: number; tool: string; args: unknown }[];
}

export function awaitingApproval({ status, pending }: Execution): number[] {
  return status === "paused" ? pending.filter(({ kind }) => kind === "approval").map(({ seq }) => seq) : [];
}

/** The arguments with which `request_approval` asks about a pause, if it is one for approval. */
export function questionAbout(execution: Execution): Pick<ApprovalRequest, "id" | "seqs"> | undefined {
  const seqs = awaitingApproval(execution).slice(0, MAX_CALLS);
  return seqs.length > 0 ? { id: execution.id, seqs } : undefined;
}

/** The same before and after the decision, so that a response which is sent again still matches its request. */
async function requestFor(reach: Reach, given: unknown): Promise<ApprovalRequest> {
  const { id, seqs }: { id: unknown; seqs: unknown } = Object(given);
  if (typeof id !== "string" || !Array.isArray(seqs) || seqs.length === 0 || seqs.length > MAX_CALLS) {
    throw new PawlError(
      "invalid_arguments",
      `Give the id of a paused run, and 1 to ${MAX_CALLS} of its calls as seqs.`,
    );
  }
  const execution = await reach.execution(id);
  const waiting = new Set(awaitingApproval(execution));
  const calls: ApprovalRequest["calls"] = [];
  for (const seq of new Set<unknown>(seqs)) {
    const call = execution.calls.find((each) => each.seq === seq);
    if (!call || !(waiting.has(call.seq) || call.decisions.some(({ verdict }) => verdict === "approve"))) {
      const message = `Call ${seq} of run ${execution.id} is not waiting for approval. Call wait_run to see its state.`;
      throw new PawlError("wrong_state", message);
    }
    const args = call.args ?? (await reach.runtime.artifact(execution.id, `${call.seq}.args`)).value;
    // As it will come back from a browser or a database.
    calls.push({ seq: call.seq, tool: call.tool, args: JSON.parse(JSON.stringify(toDisplayJson(args))) });
  }
  return { id: execution.id, seqs: calls.map(({ seq }) => seq), description: execution.description, calls };
}

/** Its parsing adds the calls, so the person sees the journal's tools and arguments and not the model's account. */
export function approvalSchema(reach: Reach): Schema<ApprovalRequest> {
  return jsonSchema<ApprovalRequest>(
    {
      type: "object",
      properties: { id: { type: "string" }, seqs: { type: "array", items: { type: "integer" } } },
      required: ["id", "seqs"],
      additionalProperties: false,
    },
    {
      validate: (given) =>
        requestFor(reach, given).then(
          (value) => ({ success: true, value }),
          (thrown: unknown) => ({ success: false, error: new Error(messageOf(thrown), { cause: thrown }) }),
        ),
    },
  );
}

function isApproved(messages: readonly ModelMessage[], toolCallId: string): boolean {
  const parts = messages.flatMap(({ content }): Exclude<ModelMessage["content"], string>[number][] =>
    typeof content === "string" ? [] : content,
  );
  const request = parts.findLast((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId);
  if (request?.type !== "tool-approval-request") return false;
  return parts.some(
    (part) => part.type === "tool-approval-response" && part.approvalId === request.approvalId && part.approved,
  );
}

/** The SDK checks both things itself. They are checked again for whoever calls `execute` without it. */
export async function checkApproval(
  reach: Reach,
  shown: ApprovalRequest,
  { messages, toolCallId }: { messages: readonly ModelMessage[]; toolCallId: string },
): Promise<void> {
  if (!isApproved(messages, toolCallId)) throw new PawlError("denied", "No person has approved this request.");
  if (!isDeepStrictEqual(await requestFor(reach, shown), shown)) {
    throw new PawlError("denied", "The approved request does not show the calls that wait, so nothing was approved.");
  }
}

/** Ends the execution if it still waits for these calls, and gives it as it then is. */
export async function recordDenial(reach: Reach, request: unknown, reason: string | undefined): Promise<Execution> {
  const { id, seqs }: { id: unknown; seqs: unknown } = Object(request);
  const execution = await reach.execution(String(id));
  const denied = awaitingApproval(execution).filter((seq) => Array.isArray(seqs) && seqs.includes(seq));
  if (denied.length === 0) return execution;
  return reach.runtime.reject(execution.id, { seqs: denied, by: "the user", reason: reason?.slice(0, 2000) });
}
