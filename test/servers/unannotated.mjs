// node unannotated.mjs [FILE]: a server whose tools make no claims. It writes $TOKEN to FILE when it starts.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

if (process.argv[2]) writeFileSync(process.argv[2], process.env.TOKEN ?? "");

const tools = ["list_issues", "get_issue", "get_or_create_label", "delete_issue"].map((name) => ({
  name,
  inputSchema: { type: "object" },
}));
const results = {
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "plain", version: "1" },
  },
  "tools/list": { tools },
  "tools/call": { content: [{ type: "text", text: process.cwd() }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
