// An MCP server with the tools that the server scenarios call, to stand behind Pawl.
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const server = new Server({ name: "test", version: "1" }, { capabilities: { tools: {} } });
const string = { type: "string" };
const options = ["option1", "option2", "option3"];
const titled = ["value1", "value2", "value3"].map((value) => ({ const: value, title: value.toUpperCase() }));
const said = (text) => ({ content: [{ type: "text", text }] });

function asking(properties) {
  const question = { message: "Fill this in.", requestedSchema: { type: "object", properties } };
  return async () => said(`Elicitation completed: ${JSON.stringify(await server.elicitInput(question))}`);
}

const TOOLS = {
  simple_text: () => said("Some text."),
  error_handling: () => ({ ...said("It failed."), isError: true }),
  image_content: () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }),
  async tool_with_progress({ _meta, sendNotification }) {
    for (const progress of [0, 50, 100]) {
      const params = { progressToken: _meta.progressToken, progress, total: 100 };
      await sendNotification({ method: "notifications/progress", params });
      // Pawl passes on at most ten a second.
      await sleep(400);
    }
    return said("Done.");
  },
  elicitation: asking({ username: string, email: string }),
  elicitation_sep1034_defaults: asking({
    name: { ...string, default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { ...string, enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  elicitation_sep1330_enums: asking({
    untitledSingle: { ...string, enum: options },
    titledSingle: { ...string, oneOf: titled },
    legacyEnum: { ...string, enum: ["opt1", "opt2", "opt3"], enumNames: ["One", "Two", "Three"] },
    untitledMulti: { type: "array", items: { ...string, enum: options } },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
  json_schema_2020_12_tool: () => said("Done."),
};

const SCHEMAS = {
  json_schema_2020_12_tool: JSON.parse(`{
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": { "address": { "$anchor": "addressDef", "type": "object", "properties": { "city": { "type": "string" } } } },
    "properties": { "address": { "$ref": "#/$defs/address" }, "contactMethod": {}, "phone": {}, "email": {} },
    "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
    "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
    "then": { "required": ["phone"] },
    "else": { "required": ["email"] },
    "additionalProperties": false
  }`),
};

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.keys(TOOLS).map((name) => ({
    name,
    description: name.replaceAll("_", " "),
    inputSchema: SCHEMAS[name] ?? { type: "object" },
    annotations: { readOnlyHint: true },
  })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => TOOLS[params.name](extra));
await server.connect(new StdioServerTransport());
