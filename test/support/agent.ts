import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { onTestFinished } from "vitest";
import { type Step, startModelApi, toolCall } from "../servers/model-api.ts";
import { createProject, launchPawl } from "./project.ts";

export const program = (code: string) => toolCall("run_code", { code, description: "a program" });
export const TRANSFER = program("return await bank.transfer({ amount: 5 })");

/** A project whose every provider leads to a scripted model on loopback. */
export async function agentProject(script: Step[], config: object | null = {}) {
  const api = await startModelApi(script);
  onTestFinished(() => api.close());
  const project = createProject(config);
  Object.assign(project.env, api.env);
  return { ...project, api };
}

type Project = Awaited<ReturnType<typeof agentProject>>;

export interface EditorOptions {
  permit?(request: acp.RequestPermissionRequest): string | Promise<string>;
  fill?(request: acp.CreateElicitationRequest): acp.CreateElicitationResponse;
}

/** The SDK's own client, on `pawl acp` started outside the project. */
export async function startEditor(project: Project, { permit = () => "once", fill }: EditorOptions = {}) {
  const child = launchPawl(["acp"], { cwd: project.root, env: project.env });
  const updates: acp.SessionUpdate[] = [];
  const asked: acp.RequestPermissionRequest[] = [];
  const input = new PassThrough();
  child.process.stdout.pipe(input);
  const { agent } = acp
    .client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", async ({ params }) => {
      asked.push(params);
      return { outcome: { outcome: "selected", optionId: await permit(params) } };
    })
    .onRequest("elicitation/create", ({ params }) => fill?.(params) ?? { action: "cancel" })
    .connect(acp.ndJsonStream(Writable.toWeb(child.process.stdin), Readable.toWeb(input) as ReadableStream));
  const clientCapabilities = fill ? { elicitation: { form: {} } } : {};
  await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });

  const ofKind = <Kind extends acp.SessionUpdate["sessionUpdate"]>(kind: Kind) =>
    updates.filter((each): each is Extract<acp.SessionUpdate, { sessionUpdate: Kind }> => each.sessionUpdate === kind);
  return {
    child,
    agent,
    asked,
    ofKind,
    open: (mcpServers: acp.McpServer[] = []) => agent.request("session/new", { cwd: project.folder, mcpServers }),
    prompt: (sessionId: string, text: string) =>
      agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] }),
    said: (kind: "agent_message_chunk" | "user_message_chunk" = "agent_message_chunk") =>
      ofKind(kind)
        .map(({ content }) => (content.type === "text" ? content.text : ""))
        .join(""),
    /** Each call as the editor has it now. */
    calls: (): acp.ToolCall[] =>
      ofKind("tool_call").map((call) =>
        Object.assign({}, call, ...ofKind("tool_call_update").filter((each) => each.toolCallId === call.toolCallId)),
      ),
    leave() {
      child.process.stdin.end();
      return child.ended;
    },
  };
}
