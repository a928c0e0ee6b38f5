import type { JsonSchema, ToolDefinition } from "../../catalog/connector.ts";

const TEXT = { type: "string" };
const PAGE = { type: "object", properties: { cursor: TEXT }, additionalProperties: false };
const PAGING = "If the result has a nextCursor, pass it as cursor to get more.";

function holding(key: string, properties: object, required: string[], beside: object = {}): JsonSchema {
  const items = { type: "object", properties: { ...properties, mimeType: TEXT }, required };
  return { type: "object", properties: { [key]: { type: "array", items }, ...beside }, required: [key] };
}

function pageOf(key: string, address: string): JsonSchema {
  return holding(key, { [address]: TEXT, name: TEXT, description: TEXT }, [address, "name"], { nextCursor: TEXT });
}

/** Each is named for the method that it sends. The protocol allows no slash in the name of a server's own tool. */
const TOOLS: readonly ToolDefinition[] = [
  {
    name: "resources/list",
    description: `List this server's resources. ${PAGING}`,
    input: PAGE,
    output: pageOf("resources", "uri"),
  },
  {
    name: "resources/templates/list",
    description: `List the URI templates of this server's resources. ${PAGING}`,
    input: PAGE,
    output: pageOf("resourceTemplates", "uriTemplate"),
  },
  {
    name: "resources/read",
    description: "Read one of this server's resources by its URI. Each part has text, or a blob in base64.",
    input: { type: "object", properties: { uri: TEXT }, required: ["uri"], additionalProperties: false },
    output: holding("contents", { uri: TEXT, text: TEXT, blob: TEXT }, ["uri"]),
  },
];

/** A tool that Pawl adds to a server's own. */
interface ResourceTool extends ToolDefinition {
  method: string;
}

export function isResourceTool(tool: ToolDefinition): tool is ResourceTool {
  return "method" in tool;
}

/** A server that uses one of these names all the same keeps it. */
export function resourceTools(own: readonly ToolDefinition[], timeoutMs: number | undefined): ResourceTool[] {
  const taken = new Set(own.map(({ name }) => name));
  return TOOLS.map((tool) => {
    let { name } = tool;
    while (taken.has(name)) name = `mcp/${name}`;
    return { ...tool, name, method: tool.name, readOnly: true, ...(timeoutMs !== undefined && { timeoutMs }) };
  });
}
