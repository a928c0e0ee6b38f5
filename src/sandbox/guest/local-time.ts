import { define, service } from "./host.ts";

type Setter = (this: Date, ...args: unknown[]) => number;

const MINUTE = 60_000;
const { parse: nativeParse, UTC } = Date;

function fromWallTime(wallTime: number): number {
  return wallTime + service<number>("wallTimeOffset", wallTime) * MINUTE;
}

function parse(text: unknown): number {
  const plain = String(text);
  service("readWallTime", true);
  try {
    return nativeParse(plain);
  } finally {
    service("readWallTime", false);
  }
}

/** Ends `toString` and `toTimeString` with the name of the zone, as Node does. */
export function installZoneNames(): void {
  for (const name of ["toString", "toTimeString"] as const) {
    const native = Date.prototype[name];
    define(Date.prototype, {
      [name](this: Date): string {
        const text = native.call(this);
        return Number.isNaN(this.getTime()) ? text : `${text} (${service("zoneName", this.getTime())})`;
      },
    });
  }
}

/**
 * The engine turns a local time into an instant with the offset of the wrong instant, which is an hour off for some
 * hours around each change of the clocks. This replaces every such conversion; UTC has no need of it.
 */
export function installWallTime(): void {
  for (const field of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    const setUtc: Setter = Reflect.get(Date.prototype, `setUTC${field}`);
    define(Date.prototype, {
      [`set${field}`](this: Date, ...args: unknown[]): number {
        const wall = new Date(this.getTime() - this.getTimezoneOffset() * MINUTE);
        return this.setTime(fromWallTime(setUtc.apply(wall, args)));
      },
    });
  }
  const LocalDate = new Proxy(Date, {
    construct(target, args, newTarget): object {
      if (args.length > 1) return Reflect.construct(target, [fromWallTime(Reflect.apply(UTC, null, args))], newTarget);
      return Reflect.construct(target, typeof args[0] === "string" ? [parse(args[0])] : args, newTarget);
    },
  });
  define(Date, { parse });
  define(Date.prototype, { constructor: LocalDate });
  define(globalThis, { Date: LocalDate });
}
