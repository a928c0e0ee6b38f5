import { constants } from "node:os";
import * as z from "zod/mini";
import { hasCode } from "../../errors.ts";
import type { Environment } from "../environment.ts";
import type { ChildProcess, OutputStream } from "../process.ts";
import { bytes, invalidRequest, MAX_BLOCK_BYTES, toBase64 } from "../wire/message.ts";
import { EventLog, type ProcessEvent } from "./event-log.ts";
import { type Client, count, method, name, type Service } from "./method.ts";
import { type SpawnParams, spawnParams, terminalSize, toSpawnOptions } from "./spawn-params.ts";

const MAX_RUNNING = 512;
const MAX_FINISHED = 256;
const KEEP_FINISHED_MS = 120_000;
const WRITES_REMEMBERED = 4096;
const MAX_WAIT_MS = 600_000;
/** How systems word a refusal, by which a client decides whether to offer a run without the sandbox. */
const DENIAL = /read-only file system|permission denied|operation not permitted/i;

interface Hosted {
  child: Promise<ChildProcess>;
  log: EventLog;
  writes: Map<string, Promise<object>>;
  exitCode?: number;
  closed: boolean;
  denied: boolean;
}

const signalName = z.custom<NodeJS.Signals>(
  (value) => typeof value === "string" && Object.hasOwn(constants.signals, value),
  "expected the name of a signal",
);

export function serveProcesses(environment: Environment, client: Client): Service {
  const processes = new Map<string, Hosted>();
  const finished = new Map<string, NodeJS.Timeout | undefined>();

  function find(processId: string): Hosted {
    const hosted = processes.get(processId);
    if (!hosted) throw invalidRequest(`There is no process "${processId}".`);
    return hosted;
  }

  function forget(processId: string): void {
    clearTimeout(finished.get(processId));
    finished.delete(processId);
    processes.delete(processId);
  }

  function retire(processId: string): void {
    // A client that acknowledges says itself when it has had everything.
    if (client.extended) return;
    finished.set(processId, setTimeout(forget, KEEP_FINISHED_MS, processId).unref());
    const [oldest] = finished.keys();
    if (oldest !== undefined && finished.size > MAX_FINISHED) forget(oldest);
  }

  async function start(params: SpawnParams): Promise<object> {
    const { processId } = params;
    if (processes.has(processId)) throw invalidRequest(`The process id "${processId}" is taken.`);
    if (processes.size - finished.size >= MAX_RUNNING) {
      throw invalidRequest(`A session may run ${MAX_RUNNING} processes at once. End some first.`);
    }
    const options = toSpawnOptions(params);
    const log = new EventLog(client.extended);
    let sawDenial = false;

    function emit(method: ProcessEvent["method"], fields: object, size = 0): Promise<void> | undefined {
      const event = { method, size, params: { processId, seq: log.nextSeq, ...fields } };
      const room = log.add(event);
      const sent = client.notify(method, event.params);
      return room ?? sent;
    }
    function onOutput(stream: OutputStream, output: Uint8Array): Promise<void> | undefined {
      if (options.confinement && stream !== "stdout") sawDenial ||= DENIAL.test(Buffer.from(output).toString("latin1"));
      return emit("process/output", { stream, chunk: toBase64(output) }, output.length);
    }
    async function follow(child: ChildProcess): Promise<void> {
      const exitCode = await child.exited.catch(() => -1);
      hosted.exitCode = exitCode;
      hosted.denied = exitCode !== 0 && sawDenial;
      emit("process/exited", { exitCode, sandboxDenied: hosted.denied });
      await child.closed.catch(() => {});
      hosted.closed = true;
      emit("process/closed", {});
      retire(processId);
    }

    const child = environment.spawn({ ...options, onOutput });
    const hosted: Hosted = { child, log, writes: new Map(), closed: false, denied: false };
    processes.set(processId, hosted);
    try {
      void follow(await child);
    } catch (thrown) {
      processes.delete(processId);
      throw thrown;
    }
    // The protocol's one name for confinement on Linux.
    return { processId, sandboxType: options.confinement ? "linuxSeccomp" : "none" };
  }

  async function read(hosted: Hosted, afterSeq: number, maxBytes: number, waitMs: number): Promise<object> {
    const { log } = hosted;
    if (waitMs > 0 && !hosted.closed && log.nextSeq <= afterSeq + 1) await log.changed(Math.min(waitMs, MAX_WAIT_MS));
    const output = log.after(afterSeq).filter((event) => event.method === "process/output");
    let total = 0;
    const taken = output.filter(({ size }, index) => {
      total += size;
      return index === 0 || total <= maxBytes;
    });
    const last = taken.at(-1);
    return {
      chunks: taken.map(({ params: { seq, stream, chunk } }) => ({ seq, stream, chunk })),
      nextSeq: last && taken.length < output.length ? last.params.seq + 1 : log.nextSeq,
      exited: hosted.exitCode !== undefined,
      exitCode: hosted.exitCode ?? null,
      closed: hosted.closed,
      failure: null,
      sandboxDenied: hosted.denied,
    };
  }

  async function write(hosted: Hosted, chunk: Uint8Array): Promise<object> {
    try {
      await (await hosted.child).write(chunk);
      return { status: "accepted" };
    } catch (thrown) {
      if (hasCode(thrown, "stdin_closed")) return { status: "stdinClosed" };
      throw thrown;
    }
  }

  const childOf = async (processId: string): Promise<ChildProcess | undefined> => processes.get(processId)?.child;
  const target = { processId: name };
  const amount = z.nullish(count);

  return {
    methods: {
      "process/start": method(spawnParams, start),
      "process/read": method({ ...target, afterSeq: amount, maxBytes: amount, waitMs: amount }, (params) =>
        read(find(params.processId), params.afterSeq ?? 0, params.maxBytes ?? Infinity, params.waitMs ?? 0),
      ),
      "process/write": method({ ...target, chunk: bytes, writeId: name }, ({ processId, chunk, writeId }) => {
        if (chunk.length > MAX_BLOCK_BYTES) throw invalidRequest("One write may hold 1 MiB. Send it in parts.");
        const hosted = processes.get(processId);
        if (!hosted) return { status: "unknownProcess" };
        const { writes } = hosted;
        if (!writes.has(writeId)) writes.set(writeId, write(hosted, chunk));
        const [oldest = ""] = writes.keys();
        if (writes.size > WRITES_REMEMBERED) writes.delete(oldest);
        return writes.get(writeId);
      }),
      "process/signal": method({ ...target, signal: z.literal("interrupt") }, async ({ processId }) =>
        (await childOf(processId))?.signal("SIGINT"),
      ),
      "process/terminate": method(target, async ({ processId }) => {
        const hosted = processes.get(processId);
        const running = hosted !== undefined && hosted.exitCode === undefined;
        if (hosted && !hosted.closed) await (await hosted.child).kill();
        return { running };
      }),
      "pawl/signal": method({ ...target, signal: signalName }, async ({ processId, signal }) =>
        (await childOf(processId))?.signal(signal),
      ),
      "pawl/closeStdin": method(target, async ({ processId }) => (await childOf(processId))?.closeStdin()),
      "pawl/resize": method({ ...target, ...terminalSize }, async ({ processId, rows, columns }) =>
        (await childOf(processId))?.resize(rows, columns),
      ),
      "pawl/acknowledge": method({ ...target, seq: count }, ({ processId, seq }) => {
        const hosted = processes.get(processId);
        hosted?.log.acknowledge(seq);
        if (hosted?.closed && seq >= hosted.log.nextSeq - 1) forget(processId);
      }),
      "pawl/replay": method({ ...target, afterSeq: count }, ({ processId, afterSeq }) => {
        const { log } = find(processId);
        if (!log.holdsAllAfter(afterSeq)) throw invalidRequest("Some of its output is no longer kept.");
        for (const event of log.after(afterSeq)) client.notify(event.method, event.params);
      }),
    },
    async close() {
      const all = [...processes.values()];
      for (const processId of [...processes.keys()]) forget(processId);
      for (const { log } of all) log.abandon();
      await Promise.allSettled(all.filter(({ closed }) => !closed).map(async ({ child }) => (await child).kill()));
    },
  };
}
