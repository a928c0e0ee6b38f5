import type { Prompt } from "../../catalog/connector.ts";
import { isRecord } from "../../values/is-record.ts";
import { isListedTool as isNamed } from "./tool-list.ts";

/** Keeps what is well formed in a list from a server or the cache. */
export function promptsOf(listed: unknown): Prompt[] {
  if (!Array.isArray(listed)) return [];
  return listed.filter(isNamed).map((prompt) => ({
    ...described(prompt),
    ...(Array.isArray(prompt.arguments) && {
      arguments: prompt.arguments.filter(isNamed).map((argument) => ({
        ...described(argument),
        ...(typeof argument.required === "boolean" && { required: argument.required }),
      })),
    }),
  }));
}

function described({ name, description }: { name: string; description?: unknown }): Omit<Prompt, "arguments"> {
  return typeof description === "string" ? { name, description } : { name };
}

/** A result without the members that belong to the connection that it came over. */
export function withoutEnvelope(result: unknown): unknown {
  if (!isRecord(result)) return result;
  const { _meta, resultType: _type, ttlMs: _ttl, cacheScope: _scope, ...rest } = result;
  return rest;
}
