import { checkArguments } from "../catalog/check-arguments.ts";
import { PawlError } from "../errors.ts";
import type { ModelCallContext, ModelReply, ModelTool } from "./contract.ts";

/** One of Pawl's own tools, with what it does. */
export interface Offer {
  tool: ModelTool;
  call(args: unknown, context: ModelCallContext): Promise<ModelReply>;
}

export function objectOf(properties: Record<string, object>, required: string[]): ModelTool["inputSchema"] {
  return { type: "object", properties, required, additionalProperties: false };
}

/** `Args` is the type that the tool's schema describes. Models often send null or "" for what they mean to leave out. */
export function offer<Args>(
  tool: ModelTool,
  run: (args: Args, context: ModelCallContext) => Promise<ModelReply>,
): Offer {
  const definition = { name: tool.name, input: tool.inputSchema };
  const required = new Set(Object(tool.inputSchema.required));
  const isMeant = ([key, value]: [string, unknown]): boolean => required.has(key) || (value ?? "") !== "";
  return {
    tool,
    async call(given, context) {
      const hasFields = typeof given === "object" && !Array.isArray(given);
      const args = hasFields ? Object.fromEntries(Object.entries(given ?? {}).filter(isMeant)) : (given ?? {});
      const { faults } = await checkArguments(definition, args);
      if (faults.length > 0) throw new PawlError("invalid_arguments", `${tool.name}: ${faults.join("; ")}`);
      return run(args as Args, context);
    },
  };
}
