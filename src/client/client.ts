import type { ConnectorSummary } from "../api/catalog.ts";
import type { ExecutionSummary } from "../api/execution.ts";
import type { ListOptions, Runtime } from "../api/runtime.ts";
import type { SessionWriter } from "../api/session.ts";
import type { CallPage, Identity, Page, PagedDetail } from "../api/wire/protocol.ts";
import { type ClientOptions, Connection, segment } from "./connection.ts";
import { createSessions } from "./sessions.ts";
import { createVerbs, executionPath, type Verbs } from "./verbs.ts";

/** A `Runtime` in another process. Closing it stops nothing there. */
export interface Client extends Runtime {
  whoami(): Promise<Identity>;
  /** `run` and the decisions, each resolving as soon as the server has taken it, with the execution as it then stands. */
  readonly atOnce: Verbs;
  /** `list`, with the `after` of the next page. */
  page(options?: ListOptions): Promise<Page<ExecutionSummary>>;
  /** `show`, with only so many of the first calls. Default: none. */
  overview(id: string, options?: { calls?: number }): Promise<PagedDetail>;
  /** The calls whose `seq` is above `after`. Default 1,000 of them, at most 10,000. */
  calls(id: string, options?: { after?: number; limit?: number }): Promise<CallPage>;
}

export function createClient(options: ClientOptions): Client {
  const connection = new Connection(options);
  const writers = new Set<SessionWriter>();
  const { runSnippet, ...verbs } = createVerbs(connection, true);
  const get = <Reply>(path: string, query?: object): Promise<Reply> => connection.send("GET", path, { query });
  const page: Client["page"] = (query) => get("/v1/executions", query);
  const overview: Client["overview"] = async (id, { calls = 0 } = {}) => get(executionPath(id), { calls });

  return {
    ...verbs,
    atOnce: createVerbs(connection, false),
    whoami: () => get("/v1/whoami"),
    page,
    overview,
    calls: async (id, query) => get(executionPath(id, "/calls"), query),
    list: async (query) => (await page(query)).items,
    async show(id) {
      const { callCount, ...detail } = await overview(id, { calls: Number.MAX_SAFE_INTEGER });
      return detail;
    },
    async *events(id, { cursor, follow, signal } = {}) {
      yield* connection.events(executionPath(id, "/events"), { cursor, follow: follow ?? "none" }, signal);
    },
    async *export(id) {
      yield* connection.lines(executionPath(id, "/export"));
    },
    artifact: async (id, name, { pointer, range } = {}) =>
      get(executionPath(id, "/artifact"), { name, pointer, ...range }),
    prune: (body = {}) => connection.send("POST", "/v1/prune", { body }),
    search: (query, more) => get("/v1/search", { query, ...more }),
    describe: (path, more) => get("/v1/describe", { path, ...more }),
    types: async (connector, more) => (await get<{ text: string }>("/v1/types", { connector, ...more })).text,
    tools: async (connector, query) => connection.all(`/v1/connectors/${segment(connector)}/tools`, query),
    connectors: async (query) => (await get<Page<ConnectorSummary>>("/v1/connectors", query)).items,
    manifest: () => get("/v1/manifest"),
    snippet: {
      save: (executionId, draft) => connection.send("POST", "/v1/snippets", { body: { executionId, ...draft } }),
      list: (query) => connection.all("/v1/snippets", query),
      show: async (name) => get(`/v1/snippets/${segment(name)}`),
      remove: async (name) => void (await connection.send("DELETE", `/v1/snippets/${segment(name)}`)),
      run: runSnippet,
    },
    rule: {
      list: () => connection.all("/v1/rules"),
      remove: async (idOrTool) => connection.send("DELETE", `/v1/rules/${segment(idOrTool)}`),
    },
    session: createSessions(connection, writers),
    async close() {
      await Promise.allSettled(Array.from(writers, (writer) => writer.close()));
      connection.close();
    },
  };
}
