import type { Client } from "@modelcontextprotocol/client";
import type { McpClient } from "../options.ts";
import type { IncurCli } from "./options.ts";

interface InProcessClient extends McpClient {
  getInstructions(): string | undefined;
  close(): Promise<void>;
}

/** An MCP client of the object's own `/mcp` route. Requests are handed to `cli.fetch`, and never reach a network. */
export function createInProcessClient(cli: IncurCli): InProcessClient {
  let client: Client | undefined;
  let connecting: Promise<Client> | undefined;

  async function connect(): Promise<Client> {
    const sdk = await import("@modelcontextprotocol/client");
    const fetch = (url: string | URL, init?: RequestInit): Promise<Response> => cli.fetch(new Request(url, init));
    client = new sdk.Client({ name: "pawl", version: "0.1.0" }, { versionNegotiation: { mode: "legacy" } });
    await client.connect(new sdk.StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch }));
    return client;
  }

  return {
    async request(...args) {
      connecting ??= connect().catch((error: unknown) => {
        connecting = undefined;
        throw error;
      });
      const connected: McpClient = await connecting;
      return connected.request(...args);
    },
    getInstructions: () => client?.getInstructions(),
    close: async () => client?.close(),
  };
}
