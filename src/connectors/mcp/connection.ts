import { z } from "zod";
import type { CallContext, Progress, ToolDefinition } from "../../catalog/connector.ts";
import { messageOf } from "../../errors.ts";
import { fateOf, UNSUPPORTED_REVISION } from "./failure.ts";
import { MAX_TIMER_MS, type McpClient } from "./options.ts";
import { collectTools, type ToolList } from "./tool-list.ts";

const METHOD_NOT_FOUND = -32601;
const NO_SESSION = /(no valid|invalid|unknown|expired) session|session (not found|expired)/i;
/** Results are read by `result.ts`. The SDK's schemas would drop keys and refuse answers to calls that did happen. */
const AS_SENT = z.unknown();

/** What both major versions of the SDK's `Client` offer; the optional members came with 2.x. */
interface SdkClient {
  request(request: { method: string; params: object }, schema: typeof AS_SENT, options: object): Promise<unknown>;
  callTool(params: object, options: object): Promise<unknown>;
  getInstructions?(): string | undefined;
  getProtocolEra?(): string | undefined;
}

/** The part of a connection that Pawl opened itself. */
export interface Wire {
  /** Why the server went away, once it has. */
  readonly ending: string | undefined;
  /** The end of what a child server wrote there. */
  readonly stderr?: string;
  readonly sessionId?: string | undefined;
  /** May be called again; resolves when nothing of the connection is left. */
  close(): Promise<void>;
}

/** One live conversation with a server. Its methods throw what the SDK or the transport throws. */
export class Connection {
  readonly #client: SdkClient;
  readonly #wire: Wire | undefined;
  #requests = 0;
  #retired = false;

  constructor(client: McpClient, wire?: Wire) {
    this.#client = client as SdkClient;
    this.#wire = wire;
  }

  get usable(): boolean {
    return !this.#retired && this.ending === undefined;
  }

  /** Whether the server has disowned it, as when its session expires. */
  get retired(): boolean {
    return this.#retired;
  }

  get ending(): string | undefined {
    return this.#wire?.ending;
  }

  get stderr(): string {
    return this.#wire?.stderr ?? "";
  }

  async listTools(timeoutMs: number): Promise<ToolList> {
    const deadline = performance.now() + timeoutMs;
    const tools = await collectTools(async (cursor) => {
      const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
      const timeout = deadline - performance.now();
      if (timeout <= 0) throw new Error(`its list did not end within ${timeoutMs} ms`);
      try {
        return await this.#track(() => this.#client.request(request, AS_SENT, { timeout }));
      } catch (error) {
        // A server that offers only resources or prompts.
        const fate = fateOf(error);
        if (cursor === undefined && fate.kind === "rpc" && fate.code === METHOD_NOT_FOUND) return { tools: [] };
        throw error;
      }
    });
    return { tools, instructions: this.#client.getInstructions?.() };
  }

  /** Sends the call once. Only the signal limits the wait. */
  callTool(tool: ToolDefinition, args: unknown, context: CallContext): Promise<unknown> {
    const params = { name: tool.name, arguments: args ?? {} };
    const options = {
      signal: context.signal,
      timeout: MAX_TIMER_MS,
      allowInputRequired: true,
      onprogress: ({ progress, total, message }: Progress): void =>
        context.progress({ progress, ...(total !== undefined && { total }), ...(message && { message }) }),
    };
    // Only `callTool` mirrors arguments into the headers that 2026-07-28 asks for. Given a definition it never sends
    // twice, and given one without an output schema it does not check the result.
    const toolDefinition = { name: tool.name, inputSchema: tool.input };
    return this.#track(() =>
      this.#client.getProtocolEra?.() === "modern"
        ? this.#client.callTool(params, { ...options, toolDefinition })
        : this.#client.request({ method: "tools/call", params }, AS_SENT, options),
    );
  }

  /** Whether the error proves both that the request was not acted on and that it needs a new connection. */
  turnedAway(error: unknown): boolean {
    if (!this.#wire) return false;
    const fate = fateOf(error);
    if (fate.kind === "unsent") return !this.usable;
    if (fate.kind === "rpc") return fate.code === UNSUPPORTED_REVISION;
    if (fate.kind !== "refused") return false;
    const text = fate.status === 400 ? messageOf(error) : "";
    if (/unsupported protocol version|server not initialized/i.test(text)) return true;
    // The protocol says 404 for an expired session; many servers say 400.
    return this.#wire.sessionId !== undefined && (fate.status === 404 || NO_SESSION.test(text));
  }

  async close(): Promise<void> {
    await this.#wire?.close();
  }

  async #track(send: () => Promise<unknown>): Promise<unknown> {
    this.#requests++;
    try {
      return await send();
    } catch (error) {
      if (this.usable && this.turnedAway(error)) this.#retired = true;
      throw error;
    } finally {
      // Closing sooner would turn the other requests' definite answers into unknown outcomes.
      if (--this.#requests === 0 && this.#retired) void this.close();
    }
  }
}
