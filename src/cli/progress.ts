import type { ExecutionEvent } from "../api/execution.ts";
import { harmless, harmlessLine } from "../values/harmless.ts";
import { brief, callName, indent } from "./lines.ts";
import type { Style } from "./style.ts";

const ARGUMENTS_SHOWN = 100;
const MESSAGE_SHOWN = 200;

/** The bar keeps a program's text from passing for Pawl's own. */
export function logLine(text: string): string {
  return indent(harmless(text), "| ");
}

export function progressLine(event: ExecutionEvent, style: Style): string | undefined {
  switch (event.type) {
    case "call_started":
      return `→ ${callName(event)} ${style.dim(event.preview === undefined ? brief(event.args, ARGUMENTS_SHOWN) : `${harmlessLine(event.preview.slice(0, ARGUMENTS_SHOWN))}…`)}`;
    case "call_settled": {
      const mark = { succeeded: style.green("✓"), failed: style.red("✗"), unknown: style.yellow("?") }[event.state];
      const error = event.error ? ` ${harmlessLine(event.error.message.slice(0, MESSAGE_SHOWN))}` : "";
      return `${mark} ${callName(event)} ${style.dim(`${Math.round(event.durationMs)} ms`)}${error}`;
    }
    case "progress": {
      const share = [event.progress, event.total].filter((amount) => amount !== undefined).join("/");
      const words = [share, event.message?.slice(0, MESSAGE_SHOWN)].filter(Boolean).join(" ");
      return style.dim(`  #${event.seq} ${harmlessLine(words)}`);
    }
    case "chunk":
      return indent(
        harmless(event.text.replace(/\r?\n$/, "")),
        style.dim(`  #${event.seq} ${harmlessLine(event.stream)} | `),
      );
    case "step_started":
      return style.bold(`▸ ${harmlessLine(event.name)}`);
    case "step_settled": {
      const mark = event.state === "succeeded" ? style.green("✓") : style.red("✗");
      return `${mark} step ${harmlessLine(event.name)} ${style.dim(`${Math.round(event.durationMs)} ms`)}`;
    }
    case "revert_settled": {
      const mark = { reverted: style.green("↩"), left: style.red("✗"), unknown: style.yellow("?") }[event.state];
      const reason = event.reason ? `: ${harmlessLine(event.reason.slice(0, MESSAGE_SHOWN))}` : "";
      return `${mark} ${callName(event)} ${event.state === "unknown" ? "may or may not be reverted" : event.state}${reason}`;
    }
    case "log":
      return logLine(event.text);
    default:
      return undefined;
  }
}
