// The status of live agents.
import type { SessionDetail } from "../../api/session.ts";
import * as replies from "../../api/wire/replies.ts";
import * as requests from "../../api/wire/requests.ts";
import { PawlError } from "../../errors.ts";
import { listedPrincipal } from "../access.ts";
import { type Call, pageFrom, type Route, route } from "../route.ts";
import { cursorOf, EVENT_STREAM, eventStream, RESUMES } from "../streams.ts";

async function sessionIn({ runtime, identity, target }: Call): Promise<SessionDetail> {
  if (identity.role === "operator") return runtime.session.show(target);
  const own = (await runtime.session.list({ principal: identity.principal })).filter(({ id }) => id.startsWith(target));
  const found = own.length === 1 ? own[0] : own.find(({ id }) => id === target);
  if (found) return runtime.session.show(found.id);
  throw new PawlError("not_found", `There is no session "${target.slice(0, 200)}".`, { hint: "Give its whole id." });
}

export const SESSION_ROUTES: Route[] = [
  route({
    name: "listSessions",
    method: "GET",
    path: "/v1/sessions",
    summary: "List agent sessions, newest first.",
    access: "agent",
    query: requests.SessionListing,
    reply: replies.pageOf(replies.SessionSummary),
    async handle({ runtime, identity, query }) {
      const principal = listedPrincipal(identity, query.principal);
      return pageFrom(await runtime.session.list({ principal }), ({ id }) => id, query);
    },
  }),
  route({
    name: "showSession",
    method: "GET",
    path: "/v1/sessions/:id",
    summary: "Get an agent session with its status snapshot.",
    access: "agent",
    reply: replies.SessionDetail,
    handle: sessionIn,
  }),
  route({
    name: "followSession",
    method: "GET",
    path: "/v1/sessions/:id/events",
    summary: "Follow an agent session: a snapshot, then changes.",
    access: "agent",
    query: requests.Resuming,
    reads: RESUMES,
    reply: EVENT_STREAM,
    async handle(call) {
      const [{ id }, cursor] = [await sessionIn(call), cursorOf(call)];
      return eventStream(
        call,
        (signal) => call.runtime.session.follow(id, { cursor, signal }),
        (update) => (update.type === "snapshot" ? update.snapshot : update.change).seq,
      );
    },
  }),
  route({
    name: "publishSession",
    method: "POST",
    path: "/v1/sessions",
    summary: "Open an agent session for writing.",
    access: "agent",
    body: requests.SessionOpening,
    reply: replies.SessionWriter,
    status: 201,
    async handle({ writers, identity, body }) {
      const principal = listedPrincipal(identity, body.principal) ?? identity.principal;
      return { writer: await writers.open(identity, { ...body, principal }) };
    },
  }),
  route({
    name: "writeSession",
    method: "POST",
    path: "/v1/session-writers/:writer",
    summary: "Store a session's snapshot, or close it. A writer that is silent for a minute is closed.",
    access: "agent",
    body: requests.SessionWriting,
    reply: replies.Done,
    async handle({ writers, identity, target, body }) {
      await writers.write(identity, target, body);
      return {};
    },
  }),
];
