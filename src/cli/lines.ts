// How the parts of an execution read. All that these functions return is harmless.
import type { Effect, PendingAction } from "../api/execution.ts";
import type { Failure } from "../journal/failure.ts";
import { harmless, harmlessLine } from "../values/harmless.ts";
import { render } from "../values/render.ts";
import type { Style } from "./style.ts";

export function indent(text: string, by = "  "): string {
  return by + text.replaceAll("\n", `\n${by}`);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function callName(call: { seq: number; tool: string }): string {
  return `#${call.seq} ${harmlessLine(call.tool)}`;
}

/** One line, cut to about this length. */
export function brief(value: unknown, maxLength: number): string {
  return harmlessLine(render(value, { maxLength }));
}

/** Nothing is left out. */
export function inFull(value: unknown): string {
  return harmless(render(value, { maxLength: Number.POSITIVE_INFINITY, multiline: true }));
}

export function resultText(result: unknown): string {
  return typeof result === "string" ? harmless(result).replace(/\n$/, "") : inFull(result);
}

/** `cut`: the arguments were longer than `maxLength`, and the text says so. */
export function pendingText(action: PendingAction, style: Style, maxLength: number): { text: string; cut: boolean } {
  const place = action.line === undefined ? "" : ` (line ${action.line})`;
  const reason = action.reason ? `: ${harmlessLine(action.reason)}` : "";
  const args = inFull(action.args);
  const cut = args.length > maxLength;
  const shown = cut
    ? `${harmless(render(action.args, { maxLength, multiline: true }))}\n${style.yellow(`(cut from ${args.length} characters)`)}`
    : args;
  return { text: indent(`${style.bold(callName(action))}${style.dim(place + reason)}\n${indent(shown)}`), cut };
}

export function failureLines({ code, message, line, source, hint }: Failure, style: Style): string[] {
  return [
    `${style.red(`${harmlessLine(code)}:`)} ${harmless(message).replaceAll("\n", "\n  ")}`,
    ...(line === undefined ? [] : [`  line ${line}${source ? `: ${harmlessLine(source.trim())}` : ""}`]),
    ...(hint ? [`  hint: ${harmless(hint).replaceAll("\n", "\n  ")}`] : []),
  ];
}

export function effectLine(effect: Effect): string {
  return `  ${callName(effect)}: ${effect.state}`;
}
