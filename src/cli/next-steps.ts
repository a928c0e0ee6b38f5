import type { Execution, ExecutionDetail } from "../api/execution.ts";
import { harmlessLine } from "../values/harmless.ts";
import type { CommandLine } from "./command-line.ts";
import { requestLines } from "./input-request.ts";
import { count, pendingText } from "./lines.ts";
import type { Style } from "./style.ts";

export interface Room {
  calls: number;
  /** Characters for one call's arguments. */
  args: number;
}

export const SOME: Room = { calls: 20, args: 2000 };
export const ALL: Room = { calls: Number.POSITIVE_INFINITY, args: Number.POSITIVE_INFINITY };

const MOST_SEQS_NAMED = 20;

/** What waits for a person, and the commands that settle it. Each command has a line to itself. */
export function nextSteps(execution: Execution, commandLine: CommandLine, style: Style, room: Room): string[] {
  const { id, status, pending } = execution;
  const lines: string[] = [];
  const offer = (purpose: string, ...args: Parameters<CommandLine>): void => {
    lines.push(`${purpose}:`, `  ${harmlessLine(commandLine(...args))}`);
  };
  let cut = false;

  const unknown = pending.filter(({ kind }) => kind === "unknown");
  for (const action of unknown.slice(0, room.calls)) {
    const shown = pendingText(action, style, room.args);
    cut ||= shown.cut;
    if (action.revert) {
      lines.push(
        "The revert of this call was sent, but no answer came. Check whether the effect was undone.",
        shown.text,
      );
      offer("If it was, carry on with the rollback", "resolve", id, action.seq, "--result", "null");
      offer("If it was not, send the revert again", "resolve", id, action.seq, "--retry");
      offer("Or leave this effect standing, and carry on", "resolve", id, action.seq, "--fail", "It was left standing");
      continue;
    }
    lines.push("This call was sent, but no answer came. Check whether it took effect.", shown.text);
    offer("If it did, give its result in place of null", "resolve", id, action.seq, "--result", "null");
    offer("If it did not", "resolve", id, action.seq, "--fail", "It did not take effect");
    if (status === "paused") offer("Or, if it did not, send it again", "resolve", id, action.seq, "--retry");
  }

  for (const action of pending.filter(({ kind }) => kind === "input").slice(0, room.calls)) {
    lines.push(...requestLines(action));
    offer("To answer, give your JSON in place of {}", "answer", id, action.seq, "{}");
    offer("To decline", "reject", id, action.seq, "--continue");
  }

  const approvals = pending.filter(({ kind }) => kind === "approval");
  if (approvals.length > 0) {
    lines.push(`Waiting for approval of ${count(approvals.length, "call")}:`);
    for (const action of approvals.slice(0, room.calls)) {
      const shown = pendingText(action, style, room.args);
      cut ||= shown.cut;
      lines.push(shown.text);
    }
    if (approvals.length > room.calls) lines.push(`  and ${approvals.length - room.calls} more`);
    // With their numbers, running the command twice cannot approve later calls that nobody has seen.
    const seqs = approvals.length <= MOST_SEQS_NAMED ? approvals.map(({ seq }) => seq) : [];
    offer("To approve and carry on", "approve", id, ...seqs);
    offer("To reject", "reject", id);
  }

  if (isOpenToRepair(execution)) {
    const again = execution.rollback ? "To try again what is left" : "To undo its effects";
    if (!execution.rollback)
      offer("To go on without repeating its effects (add FILE or -e CODE for a corrected program)", "retry", id);
    offer(again, "rollback", id);
  }

  if (cut || Math.max(approvals.length, unknown.length) > room.calls) offer("To see it all in full", "show", id);
  return lines;
}

/** It ended badly, or its rollback did, with effects that still stand. */
function isOpenToRepair({ status, pending, effects, unclaimed = [], retriedBy, rollback }: Execution): boolean {
  if (status === "running" || status === "paused" || pending.length > 0 || retriedBy) return false;
  const stands = [...effects, ...unclaimed].some(({ state }) => state === "applied");
  return stands && (status !== "completed" || rollback !== undefined);
}

export function takeOver({ id, orphaned }: ExecutionDetail, commandLine: CommandLine): string[] {
  return orphaned ? ["Its process is gone. To take it over:", `  ${harmlessLine(commandLine("resume", id))}`] : [];
}
