// The routes that set an execution going.

import type * as z from "zod";
import type { Execution } from "../../api/execution.ts";
import type { DecisionOptions, RunOptions } from "../../api/runtime.ts";
import { CURSOR_HEADER } from "../../api/wire/protocol.ts";
import * as replies from "../../api/wire/replies.ts";
import * as requests from "../../api/wire/requests.ts";
import { PawlError } from "../../errors.ts";
import { within } from "../../waiting/promises.ts";
import { checkRepair, deciderOf, executionId, operatorsOnly, viewerOf } from "../access.ts";
import type { Flight } from "../flights.ts";
import { type Call, type Route, route } from "../route.ts";

type Waiting = { wait?: number };

/** Long enough that the answer to a decision most often holds its outcome. */
const DECISION_WAIT_S = 5;
const KEYED = { "Idempotency-Key": "A second start by the same principal with this key gives the first execution." };

/** The execution at its rest, or as it stands when the wait is over. */
async function outcomeOf(call: Call<Waiting>, flight: Flight, defaultWait: number): Promise<Execution> {
  const { id, cursor } = await flight.accepted;
  call.headers.set(CURSOR_HEADER, String(cursor));
  call.headers.set("Location", `/v1/executions/${id}`);
  const rested = await within(flight.rest, (call.query.wait ?? defaultWait) * 1000);
  if (rested) return rested;
  const { code, input, calls, steps, artifacts, orphaned, ...execution } = await call.runtime.show(id);
  return execution;
}

async function start(
  call: Call<Waiting, z.output<typeof requests.SnippetRun>>,
  run: (options: RunOptions) => Promise<Execution>,
): Promise<Execution> {
  const { identity, body, request, flights } = call;
  operatorsOnly(identity, "approve calls", body.approveAll);
  const idempotencyKey = request.headers.get("Idempotency-Key") || body.idempotencyKey;
  if (body.idempotencyKey !== undefined && body.idempotencyKey !== idempotencyKey) {
    throw new PawlError("invalid_argument", "The header and the body give different idempotency keys.", {
      hint: "Give one.",
    });
  }
  const options = { ...body, ...viewerOf(identity, body), idempotencyKey };
  const key = idempotencyKey === undefined ? undefined : JSON.stringify([options.principal, idempotencyKey]);
  return outcomeOf(call, await flights.startInTurn(key, (flight) => run({ ...options, ...flight })), 0);
}

function verb<Body extends { by?: string }>(
  name: string,
  access: Route["access"],
  summary: string,
  body: z.ZodType<Body>,
  act: (call: Call<Waiting, Body>, id: string, options: DecisionOptions) => Promise<Execution>,
): Route {
  return route({
    name,
    method: "POST",
    path: `/v1/executions/:id/${name}`,
    summary,
    access,
    query: requests.Waiting,
    body,
    reply: replies.Execution,
    async handle(call) {
      const id = await executionId(call.runtime, call.identity, call.target);
      const by = deciderOf(call.identity, call.body.by);
      const flight = call.flights.carryOn((options) => act(call, id, { ...options, by }));
      return outcomeOf(call, flight, DECISION_WAIT_S);
    },
  });
}

const starting = { method: "POST", access: "agent", query: requests.Waiting, status: 201 } as const;

export const LIFECYCLE_ROUTES: Route[] = [
  route({
    ...starting,
    name: "run",
    path: "/v1/executions",
    summary: "Start a program. Answers at once, unless asked to wait.",
    reads: KEYED,
    body: requests.Start,
    reply: replies.Execution,
    handle: (call) => start(call, (options) => call.runtime.run(call.body.code, options)),
  }),
  route({
    ...starting,
    name: "runSnippet",
    path: "/v1/snippets/:name/run",
    summary: "Start a saved program.",
    reads: KEYED,
    body: requests.SnippetRun,
    reply: replies.Execution,
    handle: (call) => start(call, (options) => call.runtime.snippet.run(call.target, options)),
  }),
  route({
    ...starting,
    name: "retry",
    path: "/v1/executions/:id/retry",
    summary: "Start a new execution that reuses the effects of a finished one.",
    body: requests.Retry,
    reply: replies.Execution,
    async handle(call) {
      const { runtime, identity, body } = call;
      operatorsOnly(identity, "approve calls", body.approveAll);
      const id = await executionId(runtime, identity, call.target);
      await checkRepair(runtime, identity, id);
      const { code, ...given } = body;
      const options = identity.role === "agent" ? { ...given, approveAll: false } : given;
      const flight = call.flights.start((follow) => runtime.retry(id, code, { ...options, ...follow }));
      return outcomeOf(call, flight, DECISION_WAIT_S);
    },
  }),
  verb("approve", "operator", "Approve calls that wait.", requests.Approval, ({ runtime, body }, id, options) =>
    runtime.approve(id, { ...body, ...options }),
  ),
  verb("reject", "operator", "Reject calls that wait.", requests.Rejection, ({ runtime, body }, id, options) =>
    runtime.reject(id, { ...body, ...options }),
  ),
  verb("resolve", "operator", "Settle an unknown outcome.", requests.Resolving, ({ runtime, body }, id, options) => {
    const { retry, fail, result } = body;
    return runtime.resolve(id, body.seq, retry ? { retry } : fail === undefined ? { result } : { fail }, options);
  }),
  verb("answer", "operator", "Give a tool the input that it asked for.", requests.Answer, (call, id, options) =>
    call.runtime.answer(id, call.body.seq, call.body.answer, options),
  ),
  verb("rollback", "operator", "Revert the effects of a finished execution.", requests.Decision, (call, id, options) =>
    call.runtime.rollback(id, options),
  ),
  verb("cancel", "agent", "End an execution.", requests.Decision, (call, id, options) =>
    call.runtime.cancel(id, options),
  ),
  verb(
    "resume",
    "agent",
    "Wait for an execution, and take it over if need be.",
    requests.Decision,
    (call, id, options) => call.runtime.resume(id, options),
  ),
];
