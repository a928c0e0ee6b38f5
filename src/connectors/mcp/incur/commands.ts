import type {
  CallContext,
  Caller,
  Connector,
  JsonSchema,
  ToolDefinition,
  ToolListing,
} from "../../../catalog/connector.ts";
import { isRecord } from "../../../values/is-record.ts";
import { DEFAULT_STARTUP_MS } from "../options.ts";
import { digest } from "../target.ts";
import { collectTools, defineTool, isListedTool } from "../tool-list.ts";
import { examplesOf } from "./examples.ts";
import type { ManifestCommand } from "./manifest.ts";

/** By default incur's server offers only these, with the commands behind them. */
const DISCOVERY_TOOLS = ["search_tools", "get_tool_details", "call_read_tool", "call_write_tool"];
/** The most that `search_tools` gives at once. */
const PAGE_SIZE = 20;

export interface Commands {
  listing: ToolListing;
  byName: Map<string, ToolDefinition>;
  /** Whether calls go through `call_read_tool` and `call_write_tool`. */
  indirect: boolean;
}

function listingContext({ principal, credentials }: Caller): CallContext {
  const ignore = (): void => {};
  return {
    principal,
    credentials,
    executionId: "",
    callId: "",
    idempotencyKey: "",
    signal: AbortSignal.timeout(DEFAULT_STARTUP_MS),
    progress: ignore,
    chunk: ignore,
    deferContext: ignore,
    askInput: () => Promise.reject(new Error("Nobody can be asked while tools are listed.")),
    readArtifact: () => Promise.reject(new Error("No execution is under way.")),
    saveArtifact: () => "",
    checkpoint: undefined,
    saveCheckpoint: ignore,
  };
}

async function discover(server: Connector, caller: Caller): Promise<ToolDefinition[]> {
  const context = listingContext(caller);
  const found = await collectTools(async (cursor = "0") => {
    const page = await server.call("search_tools", { query: "", limit: PAGE_SIZE, offset: Number(cursor) }, context);
    if (!isRecord(page) || !Array.isArray(page.tools)) return undefined;
    const names = page.tools.filter(isListedTool).map(({ name }) => name);
    // A signal for each request keeps listeners from piling up on one.
    const details = names.map((name) => server.call("get_tool_details", { name }, listingContext(caller)));
    return { tools: await Promise.all(details), nextCursor: page.nextOffset?.toString() };
  });
  return found.map((tool) => {
    const definition = defineTool(tool, undefined);
    if (typeof tool.instructions !== "string") return definition;
    return { ...definition, description: `${definition.description ?? ""}\n\n${tool.instructions}`.trim() };
  });
}

/** incur describes arguments as they are after parsing, when one that has a default is always there. */
function withDefaultsOptional(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(withDefaultsOptional);
  if (!isRecord(node)) return node;
  const copy = Object.fromEntries(Object.entries(node).map(([key, value]) => [key, withDefaultsOptional(value)]));
  const { properties, required } = node;
  if (isRecord(properties) && Array.isArray(required)) {
    copy.required = required.filter((key) => !(isRecord(properties[key]) && "default" in properties[key]));
  }
  return copy;
}

function completed(tool: ToolDefinition, command: ManifestCommand | undefined): ToolDefinition {
  const parsed = withDefaultsOptional(tool.input);
  // incur drops an argument that it does not know, so a misspelt `dryRun` would go unnoticed.
  const input: JsonSchema = { ...(isRecord(parsed) && parsed), additionalProperties: false };
  const output = tool.output ?? command?.schema?.output;
  const examples = command ? examplesOf(command) : [];
  return { ...tool, input, ...(output && { output }), ...(examples.length > 0 && { examples }) };
}

/** The server decides which commands there are and what they claim. The manifest adds what the server leaves out. */
export async function readCommands(
  server: Connector,
  offered: ToolListing,
  manifest: Promise<ManifestCommand[]>,
  caller: Caller,
): Promise<Commands> {
  const names = offered.tools.map(({ name }) => name);
  const indirect = names.length === DISCOVERY_TOOLS.length && DISCOVERY_TOOLS.every((name) => names.includes(name));
  const [found, described] = await Promise.all([indirect ? discover(server, caller) : offered.tools, manifest]);
  const byPath = new Map(described.map((command) => [command.name.replaceAll(" ", "_"), command]));
  const tools = found.map((tool) => completed(tool, byPath.get(tool.name)));
  const listing = { ...offered, tools, schemaVersion: digest([tools, offered.instructions]) };
  return { listing, byName: new Map(tools.map((tool) => [tool.name, tool])), indirect };
}
