import type { Runtime } from "../api/runtime.ts";
import { messageOf } from "../errors.ts";
import type { Flights } from "./flights.ts";

const PAGE = 200;
const SET_ASIDE_MS = 600_000;

interface TakeoverOptions {
  runtime: Runtime;
  flights: Flights;
  maxRuns: number;
  everyMs: number;
  signal: AbortSignal;
  log(line: string): void;
}

/** Resumes executions whose owner has died, now and from time to time, as far as there is room. */
export function takeOverOrphans({ runtime, flights, maxRuns, everyMs, signal, log }: TakeoverOptions): void {
  /** When each that could not be taken, say for want of a connector, is next worth a try. */
  const setAside = new Map<string, number>();

  async function look(): Promise<void> {
    for (const [id, until] of setAside) if (until < Date.now()) setAside.delete(id);
    for (let after: string | undefined, more = true; more; ) {
      const page = await runtime.list({ status: ["running"], after, limit: PAGE });
      for (const { id, orphaned } of page) {
        if (signal.aborted || flights.size >= maxRuns) return;
        if (!orphaned || flights.has(id) || setAside.has(id)) continue;
        log(`Taking over execution ${id}.`);
        const flight = flights.carryOn((options) => runtime.resume(id, options));
        flight.rest.catch(() => setAside.set(id, Date.now() + SET_ASIDE_MS));
        await flight.accepted.catch((thrown: unknown) => log(messageOf(thrown)));
      }
      after = page.at(-1)?.id;
      more = page.length === PAGE;
    }
  }

  async function round(): Promise<void> {
    if (signal.aborted) return;
    await look().catch((thrown: unknown) => signal.aborted || log(`Cannot look for orphans: ${messageOf(thrown)}`));
    setTimeout(round, everyMs).unref();
  }
  void round();
}
