// The routes that read executions and tidy them up.
import * as replies from "../../api/wire/replies.ts";
import * as requests from "../../api/wire/requests.ts";
import { executionId, listedPrincipal } from "../access.ts";
import { type Call, type Route, route } from "../route.ts";
import { cursorOf, EVENT_STREAM, eventStream, lineStream, RESUMES } from "../streams.ts";

const CALLS_A_PAGE = 1000;
const JSON_LINES = "application/x-ndjson";
const reading = { method: "GET", access: "agent" } as const;

function idIn({ runtime, identity, target }: Call): Promise<string> {
  return executionId(runtime, identity, target);
}

/** Whether an execution has ended, with no event after `cursor`. */
async function isOver({ runtime }: Call, id: string, cursor: number): Promise<boolean> {
  const [ongoing] = await runtime.list({ idPrefix: id, status: ["running", "paused"], limit: 1 });
  if (ongoing) return false;
  for await (const _ of runtime.events(id, { cursor })) return false;
  return true;
}

export const EXECUTION_ROUTES: Route[] = [
  route({
    ...reading,
    name: "list",
    path: "/v1/executions",
    summary: "List executions, newest first.",
    query: requests.Listing,
    reply: replies.pageOf(replies.ExecutionSummary),
    async handle({ runtime, identity, query }) {
      const { limit = 50 } = query;
      const filter = { ...query, principal: listedPrincipal(identity, query.principal) };
      const after = query.after === undefined ? undefined : await executionId(runtime, identity, query.after);
      const items = await runtime.list({ ...filter, after, limit });
      const last = items[limit - 1]?.id;
      const more = last !== undefined && (await runtime.list({ ...filter, after: last, limit: 1 })).length > 0;
      return { items, next: more ? last : undefined };
    },
  }),
  route({
    ...reading,
    name: "show",
    path: "/v1/executions/:id",
    summary: "Get an execution with its program and its first calls.",
    query: requests.Showing,
    reply: replies.ExecutionDetail,
    async handle(call) {
      const { calls, ...detail } = await call.runtime.show(await idIn(call));
      return { ...detail, calls: calls.slice(0, call.query.calls ?? CALLS_A_PAGE), callCount: calls.length };
    },
  }),
  route({
    ...reading,
    name: "listCalls",
    path: "/v1/executions/:id/calls",
    summary: "List an execution's calls in order.",
    query: requests.CallListing,
    reply: replies.CallPage,
    async handle(call) {
      const { after = 0, limit = CALLS_A_PAGE } = call.query;
      const { calls } = await call.runtime.show(await idIn(call));
      const later = calls.filter(({ seq }) => seq > after);
      const items = later.slice(0, limit);
      return { items, next: later.length > limit ? items.at(-1)?.seq : undefined, total: calls.length };
    },
  }),
  route({
    ...reading,
    name: "events",
    path: "/v1/executions/:id/events",
    summary: "Follow an execution's events. Each one's id is its cursor.",
    query: requests.Following,
    reads: RESUMES,
    reply: EVENT_STREAM,
    async handle(call) {
      const [id, cursor] = [await idIn(call), cursorOf(call)];
      const follow = call.query.follow === "none" ? undefined : (call.query.follow ?? "end");
      if (cursor !== undefined && call.request.headers.has("Last-Event-ID") && (await isOver(call, id, cursor))) {
        // The one answer after which an EventSource stops connecting again.
        return new Response(null, { status: 204 });
      }
      return eventStream(
        call,
        (signal) => call.runtime.events(id, { cursor, follow, signal }),
        (event) => event.cursor,
      );
    },
  }),
  route({
    ...reading,
    name: "artifact",
    path: "/v1/executions/:id/artifact",
    summary: "Read a value of any size, or a part of it.",
    query: requests.ArtifactReading,
    reply: replies.ArtifactPart,
    async handle(call) {
      const { name, pointer, start, end } = call.query;
      const range = start === undefined && end === undefined ? undefined : { start, end };
      return call.runtime.artifact(await idIn(call), name, { pointer, range });
    },
  }),
  route({
    ...reading,
    name: "exportJournal",
    path: "/v1/executions/:id/export",
    summary: "Get the journal as JSON Lines.",
    reply: JSON_LINES,
    handle: async (call) => lineStream(call.runtime.export(await idIn(call)), JSON_LINES),
  }),
  route({
    name: "prune",
    method: "POST",
    path: "/v1/prune",
    summary: "Expire what was left waiting, and remove what finished long ago.",
    access: "operator",
    body: requests.Pruning,
    reply: replies.PruneReport,
    handle: ({ runtime, body }) => runtime.prune(body),
  }),
];
