import { isRecord } from "../../values/is-record.ts";

const MARK = "x-mcp-header";
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const TYPES: readonly unknown[] = ["string", "integer", "boolean"];
const DATA = new Set(["const", "default", "enum", "examples"]);
const NAMES_TO_SCHEMAS = new Set(["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"]);

/**
 * From 2026-07-28 on, a schema may mark arguments to be repeated in HTTP headers. A client must leave out a tool unless
 * each mark is a distinct header name, on a plain value that is reached through `properties` alone.
 */
export function hasSoundMarks(input: unknown): boolean {
  const names = new Set<string>();
  const left = [{ schema: input, reachable: true }];
  for (let next = left.pop(); next; next = left.pop()) {
    const { schema, reachable } = next;
    if (!isRecord(schema)) continue;
    if (MARK in schema) {
      const name = schema[MARK];
      if (!reachable || !TYPES.includes(schema.type) || typeof name !== "string") return false;
      if (!HEADER_NAME.test(name) || names.has(name.toLowerCase())) return false;
      names.add(name.toLowerCase());
    }
    for (const [keyword, value] of Object.entries(schema)) {
      if (DATA.has(keyword)) continue;
      const children = NAMES_TO_SCHEMAS.has(keyword) && isRecord(value) ? Object.values(value) : [value].flat();
      for (const child of children) left.push({ schema: child, reachable: reachable && keyword === "properties" });
    }
  }
  return true;
}
