import { usageError } from "./arguments.ts";

const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const DURATIONS = "a number and a unit (s, m, h, d or w), such as 90m or 2d";
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:\d\d)?)?$/;

function durationMs(text: string): number | undefined {
  if (text === "0") return 0;
  const [, amount, unit = ""] = /^(\d{1,7}(?:\.\d+)?)([smhdw])$/.exec(text) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNIT_MS[unit] ?? 0);
}

export function parseDays(text: string, flag: string): number {
  const ms = durationMs(text);
  if (ms === undefined) throw usageError(`${flag} cannot be "${text}".`, `Give ${DURATIONS}.`);
  return ms / DAY_MS;
}

/** A time, or a duration that counts back from now. With no offset it is UTC, as are the times that Pawl prints. */
export function parseTime(text: string, flag: string): Date {
  const ago = durationMs(text);
  if (ago !== undefined) return new Date(Math.max(0, Date.now() - ago));
  const [, day, clock = "00:00", offset = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = new Date(`${day}T${clock}${offset}`);
  // Date would take 30 February for a day in March.
  if (day && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day)) return time;
  throw usageError(`${flag} cannot be "${text}".`, `Give 2030-01-31, 2030-01-31T09:00:00Z, or ${DURATIONS}.`);
}
