import type { Failure } from "../../journal/failure.ts";
import { located } from "../../sandbox/worker/explain.ts";

export const MAX_FAULTS = 8;
const MAX_TEXT_LENGTH = 1000;

export interface Fault {
  line: number;
  message: string;
  hint: string | undefined;
}

function shorten(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
}

/** One failure for all the faults, placed at the first. */
export function refusal(faults: readonly Fault[], source: string): Failure | undefined {
  const [first] = faults;
  if (!first) return undefined;
  const shown = faults.slice(0, MAX_FAULTS);
  const lines = shown.map(({ line, message }) => `Line ${line}: ${shorten(message)}`);
  if (faults.length > shown.length) lines.push("… and more faults.");
  const message = ["The program was not started, and no call was made.", ...lines].join("\n");
  const hint = [...new Set(shown.flatMap((fault) => (fault.hint ? [shorten(fault.hint)] : [])))].join("\n");
  return located({ code: "preflight", message, ...(hint && { hint }) }, first.line, source);
}
