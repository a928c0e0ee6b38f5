import { constants } from "node:buffer";
import type { Report } from "../protocol.ts";

/** The protocol on a process's stdio is one JSON message a line. A line is at most what a string can hold. */
export const MAX_LINE_BYTES: number = constants.MAX_STRING_LENGTH;

/** How often the server says that it is alive. */
export const BEAT_MS = 2000;

/** What the server writes: the sandbox's reports, and what its own transport would have told a listener. */
export type Line =
  Report | { type: "alive" } | { type: "closed"; code: "sandbox_evicted" | "sandbox_lost"; message: string };

/** The message on a line, if it has one of these types. Past the handshake, both ends trust each other's fields. */
export function parseLine<Message extends { type: string }>(
  text: string,
  types: readonly Message["type"][],
): Message | undefined {
  try {
    const message: Message | null = JSON.parse(text);
    return message && types.includes(message.type) ? message : undefined;
  } catch {
    return undefined;
  }
}
