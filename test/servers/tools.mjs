// The tools of the test server, whatever carries them. `note` is told of each call that arrives.
import { Server } from "@modelcontextprotocol/server";
import { addOffers, askingTools, CAPABILITIES } from "./offers.mjs";

export const ODD_NAMES = ["a-b", "a_b", "a.b", "3d.view", "delete", "then", "constructor", "__proto__", "查询"];

const text = (value) => ({ content: [{ type: "text", text: value }] });
const json = (value) => text(JSON.stringify(value));

/** Gives a factory of servers that share one set of tools. `extra` adds tools as [name, { run, ...definition }]. */
export function createTools({ note, pageSize = 1000, extra = [], onChange, offers = false }) {
  const tools = new Map([
    ["echo", { description: "Gives its arguments back", annotations: { readOnlyHint: true }, run: json }],
    ["write", { annotations: { readOnlyHint: false, destructiveHint: true }, run: () => text("written") }],
    ["fail", { run: ({ message }) => ({ ...text(message), isError: true }) }],
    ["reply", { run: ({ result }) => result }],
    ["big", { run: ({ bytes }) => text("x".repeat(bytes)) }],
    ["refuse", { run: () => Promise.reject(Object.assign(new Error("not today"), { code: -32602 })) }],
    ["ask", { run: () => ({ resultType: "input_required", requestState: "s1" }) }],
    [
      "off_schema",
      {
        outputSchema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
        run: () => ({ content: [], structuredContent: { n: "seven" } }),
      },
    ],
    [
      "regional",
      {
        inputSchema: { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } },
        run: json,
      },
    ],
    [
      "report",
      {
        async run(_, { progress }) {
          await progress({ progress: 1, total: 2, message: "half way" });
          return text("done");
        },
      },
    ],
    [
      "hang",
      {
        async run(_, { progress, signal }) {
          const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
          await progress({ progress: 0, message: "started" });
          await aborted;
          note("cancelled");
          return text("too late");
        },
      },
    ],
    [
      "add_tool",
      {
        async run({ name, quietly }, { server }) {
          tools.set(name, { run: () => text(name) });
          if (!quietly) await (onChange ? onChange(server) : server.sendToolListChanged());
          return text("added");
        },
      },
    ],
    ...ODD_NAMES.map((name) => [name, { run: () => text(name) }]),
    ...(offers ? askingTools() : []),
    ...extra,
  ]);

  return () => {
    const server = new Server(
      { name: "test", version: "1.0.0" },
      { capabilities: { tools: { listChanged: true }, ...(offers && CAPABILITIES) }, instructions: "Be gentle." },
    );
    if (offers) addOffers(server);
    server.setRequestHandler("tools/list", ({ params }) => {
      const all = Array.from(tools, ([name, { run: _, ...rest }]) => ({
        name,
        inputSchema: { type: "object" },
        ...rest,
      }));
      const start = Number(params?.cursor ?? 0);
      const end = start + pageSize;
      return { tools: all.slice(start, end), ...(end < all.length && { nextCursor: String(end) }) };
    });
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      note(`call ${params.name}`);
      const progressToken = mcpReq._meta?.progressToken;
      const progress = (update) =>
        mcpReq.notify({ method: "notifications/progress", params: { progressToken, ...update } });
      return tools
        .get(params.name)
        .run(params.arguments, { progress, signal: mcpReq.signal, server, id: mcpReq.id, mcpReq });
    });
    return server;
  };
}
