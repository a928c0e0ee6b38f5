// Tools, snippets and standing rules.
import * as replies from "../../api/wire/replies.ts";
import * as requests from "../../api/wire/requests.ts";
import { PawlError } from "../../errors.ts";
import { executionId, operatorsOnly, viewerOf } from "../access.ts";
import { type Call, pageFrom, type Route, route } from "../route.ts";

const reading = { method: "GET", access: "agent" } as const;

/** Refuses an agent a snippet that it cannot see, and tells whether the snippet is the agent's own. */
async function ownsSnippet({ runtime, identity }: Call, name: string): Promise<boolean> {
  if (identity.role === "operator") return true;
  const found = (await runtime.snippet.list(viewerOf(identity, {}))).find((each) => each.name === name);
  if (found) return found.principal === identity.principal;
  throw new PawlError("not_found", `There is no snippet "${name.slice(0, 200)}".`, { hint: "List the saved ones." });
}

export const CATALOG_ROUTES: Route[] = [
  route({
    ...reading,
    name: "search",
    path: "/v1/search",
    summary: "Find tools, snippets and skills by what they do.",
    query: requests.Searching,
    reply: replies.SearchResults,
    handle: ({ runtime, identity, query }) =>
      runtime.search(query.query, { limit: query.limit, ...viewerOf(identity, query) }),
  }),
  route({
    ...reading,
    name: "describe",
    path: "/v1/describe",
    summary: "Get the declarations of a connector, a tool, a type or a snippet, or the text of a skill.",
    query: requests.Describing,
    reply: replies.Description,
    handle: ({ runtime, identity, query }) =>
      runtime.describe(query.path, { maxLength: query.maxLength, ...viewerOf(identity, query) }),
  }),
  route({
    ...reading,
    name: "types",
    path: "/v1/types",
    summary: "Get a .d.ts of one connector, or of all.",
    query: requests.Typing,
    reply: replies.Types,
    handle: async ({ runtime, identity, query: { connector, ...options } }) => ({
      text: await runtime.types(connector, { ...options, ...viewerOf(identity, options) }),
    }),
  }),
  route({
    ...reading,
    name: "listConnectors",
    path: "/v1/connectors",
    summary: "Get each connector's state.",
    query: requests.ConnectorListing,
    reply: replies.pageOf(replies.Connector),
    handle: async ({ runtime, identity, query }) => ({
      items: await runtime.connectors({ waitMs: query.waitMs, ...viewerOf(identity, query) }),
    }),
  }),
  route({
    ...reading,
    name: "listTools",
    path: "/v1/connectors/:name/tools",
    summary: "List a connector's tools with their schemas.",
    query: requests.CatalogListing,
    reply: replies.pageOf(replies.Tool),
    handle: async ({ runtime, identity, target, query }) =>
      pageFrom(await runtime.tools(target, viewerOf(identity, query)), ({ path }) => path, query),
  }),
  route({
    name: "manifest",
    method: "GET",
    path: "/v1/manifest",
    summary: "Try each part of the runtime, and tell which are degraded.",
    access: "operator",
    reply: replies.Manifest,
    handle: ({ runtime }) => runtime.manifest(),
  }),
  route({
    ...reading,
    name: "listSnippets",
    path: "/v1/snippets",
    summary: "List saved programs.",
    query: requests.CatalogListing,
    reply: replies.pageOf(replies.SnippetSummary),
    async handle({ runtime, identity, query }) {
      const viewer = {
        ...viewerOf(identity, query),
        ...(identity.role === "operator" && { principal: query.principal }),
      };
      return pageFrom(await runtime.snippet.list(viewer), ({ name }) => name, query);
    },
  }),
  route({
    name: "saveSnippet",
    method: "POST",
    path: "/v1/snippets",
    summary: "Save the program of a completed execution.",
    access: "agent",
    body: requests.SnippetDraft,
    reply: replies.Snippet,
    status: 201,
    async handle({ runtime, identity, body: { executionId: prefix, ...draft } }) {
      operatorsOnly(identity, "share a snippet", draft.shared);
      const id = await executionId(runtime, identity, prefix);
      const taken = draft.replace ? (await runtime.snippet.list()).find(({ name }) => name === draft.name) : undefined;
      operatorsOnly(identity, "replace a snippet that is not its own", taken && taken.principal !== identity.principal);
      return runtime.snippet.save(id, { ...draft, replace: taken !== undefined });
    },
  }),
  route({
    ...reading,
    name: "showSnippet",
    path: "/v1/snippets/:name",
    summary: "Get a saved program.",
    reply: replies.Snippet,
    async handle(call) {
      await ownsSnippet(call, call.target);
      return call.runtime.snippet.show(call.target);
    },
  }),
  route({
    name: "removeSnippet",
    method: "DELETE",
    path: "/v1/snippets/:name",
    summary: "Remove a saved program.",
    access: "agent",
    reply: replies.Done,
    async handle(call) {
      operatorsOnly(call.identity, "remove a shared snippet", !(await ownsSnippet(call, call.target)));
      await call.runtime.snippet.remove(call.target);
      return {};
    },
  }),
  route({
    name: "listRules",
    method: "GET",
    path: "/v1/rules",
    summary: "List the approvals that were given with `always`.",
    access: "operator",
    query: requests.Paging,
    reply: replies.pageOf(replies.Rule),
    handle: async ({ runtime, query }) => pageFrom(await runtime.rule.list(), ({ id }) => id, query),
  }),
  route({
    name: "removeRule",
    method: "DELETE",
    path: "/v1/rules/:id",
    summary: "Remove a rule, by a prefix of its id or by its tool.",
    access: "operator",
    reply: replies.Rule,
    handle: ({ runtime, target }) => runtime.rule.remove(target),
  }),
];
