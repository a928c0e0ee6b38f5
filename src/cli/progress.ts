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
      return `→ ${callName(event)} ${style.dim(brief(event.args, ARGUMENTS_SHOWN))}`;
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
    case "log":
      return logLine(event.text);
    default:
      return undefined;
  }
}
