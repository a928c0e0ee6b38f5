const DAY = 86_400_000;
const MAX_TIME = 8.64e15;
const MAX_REMEMBERED_DAYS = 20_000;

interface Zone {
  format: Intl.DateTimeFormat;
  /** The offset at the start of each day that was asked about. */
  days: Map<number, number>;
}

const zones = new Map<string, Zone>();

function lookUp({ format }: Zone, time: number): number {
  const text = format.format(Math.max(-MAX_TIME, Math.min(MAX_TIME, time)));
  const [, sign, hours = 0, minutes = 0] = /GMT([+−-])(\d+):(\d+)/.exec(text) ?? [];
  return (sign === "+" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function offsetOnDay(zone: Zone, day: number): number {
  if (zone.days.size > MAX_REMEMBERED_DAYS) zone.days.clear();
  const offset = zone.days.get(day) ?? lookUp(zone, day * DAY);
  zone.days.set(day, offset);
  return offset;
}

/** Minutes west of UTC at an instant. */
export function offsetAt(timeZone: string, time: number): number {
  if (timeZone === "UTC" || !Number.isFinite(time)) return 0;
  const zone = zones.get(timeZone) ?? {
    format: new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", year: "numeric" }),
    days: new Map(),
  };
  zones.set(timeZone, zone);
  const day = Math.floor(time / DAY);
  const offset = offsetOnDay(zone, day);
  return offset === offsetOnDay(zone, day + 1) ? offset : lookUp(zone, time);
}

/** The same for a reading of the local clock. One that occurs twice, or never, takes the offset before the change. */
export function offsetAtWallTime(timeZone: string, wallTime: number): number {
  const before = offsetAt(timeZone, wallTime - DAY);
  const after = offsetAt(timeZone, wallTime + DAY);
  const fits = (offset: number): boolean => offsetAt(timeZone, wallTime + offset * 60_000) === offset;
  return before === after || fits(before) || !fits(after) ? before : after;
}
