import { Server } from "@modelcontextprotocol/server";
import type { Gateway } from "./gateway.ts";

/**
 * Stands in for a gateway that could not be opened. A client hides why a server exited, so this one stays up and gives
 * the reason wherever a model or a person may look.
 */
export function createOutOfOrderGateway(problem: string, version: string): Gateway {
  const text = `Pawl could not start, so its tools are missing. Tell the person:\n${problem}\nOnce that is put right, they must restart this MCP server.`;
  return {
    server() {
      const server = new Server({ name: "pawl", version }, { capabilities: { tools: {} }, instructions: text });
      server.setRequestHandler("tools/list", () => ({
        tools: [
          {
            name: "setup_problem",
            description: text,
            inputSchema: { type: "object" },
            annotations: { readOnlyHint: true },
          },
        ],
      }));
      server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text }], isError: true }));
      return server;
    },
    close() {},
  };
}
