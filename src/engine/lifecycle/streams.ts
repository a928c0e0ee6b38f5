import type { ExecutionEvent } from "../../api/execution.ts";
import type { EventOptions } from "../../api/lifecycle.ts";
import { PawlError } from "../../errors.ts";
import { statusOf } from "../../journal/state.ts";
import { nextChange } from "../host/changes.ts";
import type { Host } from "../host/host.ts";
import { type JournalReader, notFound } from "../host/journal-reader.ts";
import type { Services } from "../services.ts";
import { loadValue } from "../stored-values.ts";
import { eventOf } from "../views/events.ts";

/** Only watches: it never takes an execution over. Following to `rest` also stops at one whose owner has died. */
export async function* streamEvents(
  services: Services,
  host: Host,
  reader: JournalReader,
  options: EventOptions,
): AsyncGenerator<ExecutionEvent> {
  const { follow, signal } = options;
  const { state, records } = reader;
  let { cursor = 0 } = options;
  if (!Number.isInteger(cursor) || cursor < 0) {
    throw new PawlError("invalid_argument", "A cursor is a whole number, taken from an earlier event.");
  }
  // A decision and the takeover that follows it are two writes, so one sight of no owner proves nothing.
  let ownerlessSince: number | undefined;
  for (;;) {
    for (let record = records[cursor]; record && !signal?.aborted; record = records[cursor]) {
      const event = eventOf(state, record, ++cursor);
      if (event) yield event;
    }
    const status = statusOf(state);
    if (!follow || signal?.aborted || host.closed) return;
    if (status !== "running" && (status !== "paused" || follow === "rest")) return;
    await nextWrite(services, host, state.id, signal);
    if (host.closed) return;
    const entry = await services.store.get(state.id);
    if (!entry) throw notFound(state.id);
    if (entry.length > reader.length) await reader.refresh();
    const now = services.clock.now();
    const awaitsWorker = services.handOff !== undefined || state.start.queue !== undefined;
    ownerlessSince = !awaitsWorker && host.isOrphaned(entry) ? (ownerlessSince ?? now) : undefined;
    if (follow === "rest" && cursor >= reader.length && now - (ownerlessSince ?? now) > OWNERLESS_MS) return;
  }
}

const OWNERLESS_MS = 2000;

async function nextWrite(services: Services, host: Host, id: string, signal: AbortSignal | undefined): Promise<void> {
  const woken = new AbortController();
  const wake = (): void => woken.abort();
  const listeners = host.driven(id)?.listeners;
  listeners?.add(wake);
  signal?.addEventListener("abort", wake);
  await nextChange(services, woken.signal);
  listeners?.delete(wake);
  signal?.removeEventListener("abort", wake);
}

/** A value that is plain JSON stands under `value`; any other under `encoded`, as text for the codec's `decode`. */
export async function* exportLines(services: Services, { state, records }: JournalReader): AsyncGenerator<string> {
  for (const [index, record] of records.entries()) {
    const stored = "value" in record ? record.value : undefined;
    const header = JSON.stringify({ executionId: state.id, cursor: index + 1, ...record, value: undefined });
    const value = stored && (await loadValue(services, state.id, stored));
    if (!value) yield header;
    else
      yield `${header.slice(0, -1)},${value.startsWith("~") ? `"encoded":${JSON.stringify(value)}` : `"value":${value}`}}`;
  }
}
