import type { JsonSchema } from "../../catalog/connector.ts";
import { messageOf } from "../../errors.ts";
import type { SchemaIssue, StandardSchema } from "./tool.ts";

export function isStandardSchema(schema: unknown): schema is StandardSchema {
  // Some libraries' schemas are functions.
  if ((typeof schema !== "object" && typeof schema !== "function") || schema === null) return false;
  return typeof (schema as Partial<StandardSchema>)["~standard"]?.validate === "function";
}

/** The schema as JSON Schema, or nothing where its library cannot say. */
export function toJsonSchema(schema: JsonSchema | StandardSchema, side: "input" | "output"): JsonSchema | undefined {
  if (!isStandardSchema(schema)) return schema;
  try {
    // Without this option zod gives up on a whole schema for one Date or BigInt in it.
    const libraryOptions = { unrepresentable: "any" };
    return schema["~standard"].jsonSchema?.[side]({ target: "draft-2020-12", libraryOptions });
  } catch {
    return undefined;
  }
}

/** The parsed value, or one line for each fault. A check that throws is a fault too. */
export async function parse(schema: StandardSchema, args: unknown): Promise<{ value: unknown } | { faults: string[] }> {
  try {
    const result = await schema["~standard"].validate(args);
    if (result.issues === undefined) return { value: result.value };
    return { faults: result.issues.length > 0 ? result.issues.map(describeIssue) : ["args: not valid"] };
  } catch (thrown) {
    return { faults: [`args: ${messageOf(thrown)}`] };
  }
}

function describeIssue({ path = [], message }: SchemaIssue): string {
  const steps = Array.from(path, (step) => {
    const key = typeof step === "object" ? step.key : step;
    return typeof key === "number" ? `[${key}]` : `.${String(key)}`;
  });
  return `args${steps.join("")}: ${message}`;
}
