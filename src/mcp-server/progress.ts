import type { ServerContext } from "@modelcontextprotocol/server";
import type { ExecutionEvent } from "../api/execution.ts";
import { harmlessLine } from "../values/harmless.ts";

const LEAST_GAP_MS = 100;
/** Some clients restart a request's timeout at each notification. */
const HEARTBEAT_MS = 10_000;
const LONGEST_MESSAGE = 200;

export interface Progress {
  say(message: string): void;
  stop(): void;
}

export function progressMessage(event: ExecutionEvent): string | undefined {
  if (event.type === "call_started") return `#${event.seq} ${event.tool}`;
  if (event.type === "step_started") return event.name;
  if (event.type !== "progress") return undefined;
  const share = [event.progress, event.total].filter((part) => part !== undefined).join("/");
  return [`#${event.seq}`, event.message, share].filter(Boolean).join(" ");
}

/** Tells the client of one request how it goes, if it asked. Of messages that come close together, the last is sent. */
export function openProgress({ _meta, notify }: ServerContext["mcpReq"]): Progress {
  const progressToken = _meta?.progressToken;
  let message = "Running";
  let progress = 0;
  let sentAt = Number.NEGATIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined;
  let stopped = progressToken === undefined;

  function sendIn(ms: number): void {
    clearTimeout(timer);
    if (stopped) return;
    if (ms <= 0) {
      sentAt = performance.now();
      const params = { progressToken, progress: ++progress, message };
      notify({ method: "notifications/progress", params }).catch(() => {});
    }
    timer = setTimeout(sendIn, ms <= 0 ? HEARTBEAT_MS : ms, 0);
  }

  sendIn(HEARTBEAT_MS);
  return {
    say(text) {
      if (stopped) return;
      message = harmlessLine(text.slice(0, LONGEST_MESSAGE));
      sendIn(sentAt + LEAST_GAP_MS - performance.now());
    },
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
