import { asSchema, type Schema, type Tool, type ToolExecutionOptions, type ToolSet } from "ai";
import { type Connector, type JsonSchema, type ToolDefinition, ToolError } from "../catalog/connector.ts";
import type { PolicyRules } from "../catalog/rules.ts";
import type { PolicyResolver } from "../engine/parts.ts";
import { messageOf, PawlError } from "../errors.ts";
import { render } from "../values/render.ts";
import type { Surroundings } from "./surroundings.ts";

const NAME = "tools";
const MAX_FAULT_LENGTH = 1000;
const MAX_PROGRESS_LENGTH = 500;

interface Wrapped {
  tool: Tool<unknown, unknown>;
  execute(input: unknown, options: ToolExecutionOptions): unknown;
  schema: Schema<unknown>;
  definition: ToolDefinition;
}

interface WrappedTools {
  connector: Connector;
  /** Tools run unasked, unless their `needsApproval` is true. */
  policy: Required<Pick<PolicyRules, "allow" | "ask">>;
  /** Consults a `needsApproval` that is a function. */
  resolvePolicy: PolicyResolver;
}

async function parse(schema: Schema<unknown>, args: unknown): Promise<{ value: unknown } | { faults: string[] }> {
  const parsed = (await schema.validate?.(args)) ?? { success: true, value: args };
  if (parsed.success) return { value: parsed.value };
  const issues: unknown = Object(parsed.error).issues ?? Object(parsed.error).cause;
  const faults = Array.isArray(issues)
    ? issues.slice(0, 10).map((issue) => `${["args", ...(issue?.path ?? [])].join(".")}: ${messageOf(issue)}`)
    : [messageOf(parsed.error)];
  return { faults: faults.map((fault) => fault.slice(0, MAX_FAULT_LENGTH)) };
}

async function inputOf({ schema, definition }: Wrapped, args: unknown): Promise<unknown> {
  const parsed = await parse(schema, args);
  if ("value" in parsed) return parsed.value;
  const message = `Wrong arguments for ${NAME}.${definition.name}: ${parsed.faults.join("; ")}`;
  throw new ToolError("invalid_arguments", message);
}

/** The SDK never turns an output schema into JSON Schema, so one that cannot be is no mistake. */
async function outputOf({ outputSchema }: Tool<unknown, unknown>): Promise<JsonSchema | undefined> {
  try {
    return outputSchema && { ...(await asSchema(outputSchema).jsonSchema) };
  } catch {
    return undefined;
  }
}

async function wrap(name: string, tool: Tool<unknown, unknown>): Promise<Wrapped> {
  if (typeof tool?.execute !== "function") {
    throw new PawlError("invalid_config", `The tool "${name}" has no execute function, so a program cannot call it.`, {
      hint: "Give a client-side or provider-run tool to the SDK directly, beside Pawl's.",
    });
  }
  const schema = asSchema(tool.inputSchema);
  const definition: ToolDefinition = {
    name,
    description: tool.description,
    input: { ...(await schema.jsonSchema) },
    output: await outputOf(tool),
    examples: tool.inputExamples?.map(({ input }) => input),
  };
  if (schema.validate) {
    definition.validate = (args) => parse(schema, args).then((parsed) => ("faults" in parsed ? parsed.faults : []));
    definition.interpret = (args) => parse(schema, args).then((parsed) => ("value" in parsed ? parsed.value : args));
  }
  return { tool, execute: tool.execute.bind(tool), schema, definition };
}

function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof Object(value)[Symbol.asyncIterator] === "function";
}

/** An AI SDK tool set as the connector `tools`. Each tool counts as a write, since the SDK does not say which only read. */
export async function wrapTools(toolSet: ToolSet, surroundings: Surroundings): Promise<WrappedTools> {
  const all = await Promise.all(
    Object.entries(toolSet).map(([name, tool]) => wrap(name, tool as Tool<unknown, unknown>)),
  );
  const byPath = new Map(all.map((each) => [`${NAME}.${each.definition.name}`, each]));
  const listing = { tools: all.map(({ definition }) => definition) };
  const paths = [...byPath.keys()];
  return {
    connector: {
      name: NAME,
      trust: "local",
      values: "json",
      list: async () => listing,
      async call(name, args, { executionId, callId, signal, progress }) {
        const wrapped = byPath.get(`${NAME}.${name}`);
        if (!wrapped) throw new ToolError("unknown_tool", `Connector "${NAME}" has no tool "${name}"`);
        const input = await inputOf(wrapped, args);
        if (signal.aborted) throw new ToolError("aborted", `${NAME}.${name} was aborted before it started`);
        const options = { ...surroundings.of(executionId), toolCallId: callId, abortSignal: signal };
        const result = wrapped.execute(input, options);
        if (!isStream(result)) return result;
        let last: unknown;
        for await (last of result) {
          progress(typeof last === "string" ? last : render(last, { maxLength: MAX_PROGRESS_LENGTH }));
        }
        return last;
      },
    },
    policy: { allow: paths, ask: paths.filter((path) => byPath.get(path)?.tool.needsApproval === true) },
    async resolvePolicy({ tool, args, executionId, callId }, proposed) {
      const wrapped = byPath.get(tool);
      if (proposed !== "allow" || typeof wrapped?.tool.needsApproval !== "function") return proposed;
      const options = { ...surroundings.of(executionId), toolCallId: callId };
      return (await wrapped.tool.needsApproval(await inputOf(wrapped, args), options)) ? "ask" : proposed;
    },
  };
}
