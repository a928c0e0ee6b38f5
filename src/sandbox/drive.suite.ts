import { DEFAULT_LIMITS } from "../journal/limits.ts";
import { decode, encode } from "../values/codec.ts";
import type { Executor, Outcome, PassSpec, Request, Turn } from "./executor.ts";

export const START = Date.UTC(2030, 0, 15, 12);

export type Changes = Partial<Omit<PassSpec, "limits">> & {
  limits?: Partial<PassSpec["limits"]>;
  snippets?: Record<string, string>;
};

export function specOf(source: string, { snippets: _snippets, ...changes }: Changes = {}): PassSpec {
  return {
    executionId: "run-1",
    source,
    input: encode(undefined),
    seed: "0123456789abcdef0123456789abcdef",
    startedAt: START,
    timeZone: "UTC",
    locale: "en-US",
    connectors: [
      { name: "svc", global: "svc" },
      { name: "my-files", global: "my_files" },
    ],
    ...changes,
    limits: { ...DEFAULT_LIMITS, ...changes.limits },
  };
}

function answerTo(request: Request, snippets: Record<string, string>) {
  if (request.kind === "timer") return encode(undefined);
  if (request.kind === "call") return request.args;
  const [first, second] = decode(request.args) as [string, unknown];
  if (request.name === "run") return encode({ name: first, version: 1, code: snippets[first] });
  return request.name === "step" ? encode(request.seq) : request.name === "step.end" ? encode(second) : request.args;
}

/** Runs a program to its end. A call gives back its arguments after 1 ms, unless its tool is `fail`. */
export async function drive(executor: Executor, source: string, changes: Changes = {}) {
  const spec = specOf(source, changes);
  const pass = await executor.open(spec);
  const turns: Turn[] = [];
  let due: { at: number; request: Request }[] = [];
  let now = spec.startedAt;
  let outcome: Outcome | undefined;
  for (let turn = await pass.begin(); ; ) {
    turns.push(turn);
    outcome = turn.outcome;
    if (outcome) break;
    for (const request of turn.requests) due.push({ at: now + (request.kind === "timer" ? request.ms : 1), request });
    due = due.filter(({ request }) => !turn.cleared.includes(request.seq)).sort((a, b) => a.at - b.at);
    const next = due.shift();
    if (!next) throw new Error("The program neither ended nor asked for anything.");
    const { at, request } = next;
    now = at;
    const failure = { code: "http_error", message: "It broke.", hint: "Try later.", data: { status: 503, code: "x" } };
    const settlement =
      request.kind === "call" && request.name === "fail"
        ? { toolName: "svc.fail", failure }
        : { value: answerTo(request, changes.snippets ?? {}) };
    [turn] = (await pass.deliver([{ seq: request.seq, at, ...settlement }])) as [Turn];
  }
  return {
    turns,
    value: "value" in outcome ? decode(outcome.value) : undefined,
    failure: "failure" in outcome ? outcome.failure : undefined,
    warnings: outcome.warnings,
    requests: turns.flatMap((turn) => turn.requests),
    logs: turns.flatMap((turn) => turn.logs.map((log) => log.text)),
  };
}

export type Run = (source: string, changes?: Changes) => ReturnType<typeof drive>;
