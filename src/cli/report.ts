import type { Execution } from "../api/execution.ts";
import { harmlessLine } from "../values/harmless.ts";
import { effectLine, failureLines, resultText } from "./lines.ts";
import { nextSteps, SOME } from "./next-steps.ts";
import { logLine } from "./progress.ts";
import type { Session } from "./session.ts";

const EFFECTS_SHOWN = 50;

/** The result goes to stdout and all else to stderr. `logsShown` counts the logs that were printed as they came. */
export function report(session: Session, execution: Execution, logsShown: number): void {
  const { output, commandLine } = session;
  const { id, status, result, error, logs, effects } = execution;
  const style = output.noteStyle;
  const stopped = status !== "completed" && status !== "paused";
  const lines = logsShown === 0 || (stopped && logsShown < logs.length) ? logs.map(logLine) : [];
  for (const warning of execution.warnings) lines.push(`${style.yellow("warning:")} ${harmlessLine(warning)}`);

  if (status !== "completed") lines.push(style.bold(`Execution ${id} ${verbFor(status)}.`));
  if (error) lines.push(...failureLines(error, style));
  if (stopped) {
    lines.push(effects.length === 0 ? "It made no effects." : "Effects:");
    lines.push(...effects.slice(0, EFFECTS_SHOWN).map(effectLine));
    if (effects.length > EFFECTS_SHOWN) {
      lines.push(`  and ${effects.length - EFFECTS_SHOWN} more: ${harmlessLine(commandLine("show", id))}`);
    }
  }
  const text = lines.concat(nextSteps(execution, commandLine, style, SOME)).join("\n");
  if (text) output.note(text);

  if (status !== "completed") return;
  if (result !== null) output.print(resultText(result));
  else if (process.stderr.isTTY) output.note(style.dim(`Execution ${id} completed with no result.`));
}

function verbFor(status: Execution["status"]): string {
  if (status === "error") return "failed";
  return `${status === "paused" || status === "running" ? "is" : "was"} ${status.replace("_", " ")}`;
}
