import { type ToolSet, wrapLanguageModel } from "ai";
import type { Execution } from "../api/execution.ts";
import type { Runtime } from "../api/runtime.ts";
import { createModelTools, type ModelToolsOptions } from "../model-tools/model-tools.ts";
import { Reach } from "../model-tools/reach.ts";
import { createRuntime, type RuntimeOptions } from "../setup/create-runtime.ts";
import { APPROVAL_TOOL, questionAbout } from "./approvals.ts";
import { approvalMiddleware } from "./middleware.ts";
import { type CodeModeTools, sdkTools } from "./sdk-tools.ts";
import { Surroundings } from "./surroundings.ts";
import { wrapTools } from "./wrapped-tools.ts";

export type { ApprovalRequest } from "./approvals.ts";
export type { CodeModeOutput, InnerCall } from "./output.ts";
export type { CodeModeTools } from "./sdk-tools.ts";

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

export type ViewOptions = Pick<ModelToolsOptions, "principal" | "scope" | "maxOutputTokens" | "howToDecide">;

export interface CodeModeOptions extends RuntimeOptions, ViewOptions {}

/** What one principal's agent is given. */
export interface CodeModeView {
  /** For `generateText`, `streamText` and `convertToModelMessages`. */
  tools: CodeModeTools;
  /** With it, a pause becomes an approval request without a word from the model, and a denial ends the run. */
  wrapModel(model: Model): Model;
}

export interface CodeMode extends CodeModeView {
  runtime: Runtime;
  /** The same runtime for another principal or scope. */
  view(options: ViewOptions): Promise<CodeModeView>;
  close(): Promise<void>;
}

function howToAsk(execution: Execution): string | undefined {
  const question = questionAbout(execution);
  return question && `Do not start it again. Call ${APPROVAL_TOOL} with ${JSON.stringify(question)} to ask the user.`;
}

/** Puts an AI SDK tool set behind `run_code`, as the connector `tools`, beside any connectors that the options name. */
export async function createCodeMode(toolSet: ToolSet, options: CodeModeOptions = {}): Promise<CodeMode> {
  const { principal, scope, maxOutputTokens, howToDecide, ...own } = options;
  const { policy = {}, connectors = [], resolvePolicy } = own;
  const surroundings = new Surroundings();
  const wrapped = await wrapTools(toolSet, surroundings);
  const runtime = await createRuntime({
    ...own,
    connectors: [wrapped.connector, ...connectors],
    policy: {
      ...policy,
      allow: wrapped.policy.allow.concat(policy.allow ?? []),
      ask: wrapped.policy.ask.concat(policy.ask ?? []),
    },
    async resolvePolicy(call, proposed) {
      const verdict = (await wrapped.resolvePolicy(call, proposed)) ?? proposed;
      return (await resolvePolicy?.(call, verdict)) ?? verdict;
    },
  });

  async function view(changes: ViewOptions): Promise<CodeModeView> {
    const settings = { principal, scope, maxOutputTokens, howToDecide, ...changes, howToAsk };
    const reach = new Reach(runtime, settings);
    const middleware = approvalMiddleware(reach);
    return {
      tools: await sdkTools(reach, createModelTools(runtime, settings), surroundings),
      wrapModel: (model) => wrapLanguageModel({ model, middleware }),
    };
  }

  try {
    return { ...(await view({})), runtime, view, close: () => runtime.close() };
  } catch (thrown) {
    await runtime.close();
    throw thrown;
  }
}
