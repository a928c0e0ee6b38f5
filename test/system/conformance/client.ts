// The client that the conformance suite starts: Pawl's connector and login, with this script in the person's place.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CallContext, InputRequired, type ToolDefinition, ToolError } from "../../../src/catalog/connector.ts";
import { createMcpConnector } from "../../../src/connectors/mcp/connector.ts";
import { logIn } from "../../../src/connectors/mcp/oauth/login.ts";

const MAX_LOGINS = 3;
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? "";
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const folder = mkdtempSync(join(tmpdir(), "pawl-conformance-"));
const options = {
  url: process.argv.at(-1) ?? "",
  oauth: {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    // The suite compares this with the client id. Nobody fetches it.
    clientMetadataUrl:
      scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
  },
};
const connector = createMcpConnector("peer", options, { logins: { folder } });
connector.setRoots?.(async () => []);

const context: CallContext = {
  principal: undefined,
  credentials: undefined,
  executionId: "e",
  callId: "e:code:1",
  idempotencyKey: "e:1",
  signal: new AbortController().signal,
  checkpoint: undefined,
  progress() {},
  chunk() {},
  deferContext() {},
  saveCheckpoint() {},
  saveArtifact: () => "",
  askInput: async () => ({}),
};

/** Answers each question, and meanwhile makes a call that must not be given the answer. */
async function call(tool: string, args: unknown, resumed?: CallContext["resumed"]): Promise<unknown> {
  try {
    return await connector.call(tool, args, { ...context, resumed });
  } catch (error) {
    if (!(error instanceof InputRequired)) throw error;
    await call("test_mrtr_unrelated", {});
    return call(tool, args, { state: error.state, answer: { confirmed: true } });
  }
}

async function argumentsFor({ name }: ToolDefinition, tools: readonly ToolDefinition[]): Promise<unknown> {
  if (name === "add_numbers") return { a: 2, b: 3 };
  if (name.endsWith("_echo")) return { schema: tools.find((other) => other.name !== name)?.input };
  if (name !== "resources/read") return {};
  const { resources } = (await call("resources/list", {})) as { resources: { uri: string }[] };
  return { uri: resources[0]?.uri };
}

async function useEverything(): Promise<void> {
  const { tools } = await connector.list(context);
  for (const { name, arguments: args } of given.toolCalls ?? []) await call(name, args);
  if (given.toolCalls || scenario === "json-schema-ref-no-deref") return;
  for (const tool of tools) {
    if (scenario.startsWith("json-schema") && !tool.name.endsWith("_echo")) continue;
    await call(tool.name, await argumentsFor(tool, tools));
  }
  for (const { name } of (await connector.prompts?.list(context)) ?? [])
    await connector.prompts?.get(name, {}, context);
}

try {
  for (let logins = 0; ; logins++) {
    try {
      await useEverything();
      break;
    } catch (error) {
      if (!(error instanceof ToolError) || error.code !== "needs_login" || logins === MAX_LOGINS) throw error;
      await logIn({ name: "peer", options, folder }, (page) => void fetch(page));
    }
  }
} finally {
  await connector.close?.();
  rmSync(folder, { recursive: true });
}
