import { isRecord } from "../../values/is-record.ts";
import type { Keywords } from "./keywords.ts";
import { NEVER, NULL, type Type, UNKNOWN, union } from "./type-tree.ts";

export const ALL_KINDS = ["object", "array", "string", "number", "boolean", "null"] as const;

export type Kind = (typeof ALL_KINDS)[number];

const ALIASES = new Map<unknown, Kind>([
  ...ALL_KINDS.map((kind): [Kind, Kind] => [kind, kind]),
  ["integer", "number"],
  ["file", "string"],
]);
const MAX_LITERALS = 1000;
const MAX_LITERAL_LENGTH = 500;
const MAX_LITERAL_NODES = 50;

/** What `type` allows. Undefined if it is absent, or names something that JSON does not have. */
export function declaredKinds({ type }: Keywords): Kind[] | undefined {
  const kinds = [type].flat().map((name) => ALIASES.get(name));
  return kinds.length > 0 && kinds.every((kind) => kind !== undefined) ? [...new Set(kinds)] : undefined;
}

/** The kinds whose contents a schema describes. */
export function describedKinds(schema: Keywords): Kind[] {
  const has = (...keywords: string[]): boolean => keywords.some((keyword) => schema[keyword] !== undefined);
  const kinds: Kind[] = [];
  if (has("properties", "additionalProperties", "patternProperties") || Array.isArray(schema.required))
    kinds.push("object");
  if (has("items", "prefixItems")) kinds.push("array");
  if (schema.format === "binary") kinds.push("string");
  return kinds;
}

export function quote(text: string): string {
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029]/g, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

function kindOf(value: unknown): Kind | undefined {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : ALIASES.get(typeof value);
}

function literal(value: unknown, budget: { nodes: number }): Type {
  if (value === null) return NULL;
  if (typeof value === "string") {
    return value.length > MAX_LITERAL_LENGTH ? { is: "string" } : { is: "literal", text: quote(value) };
  }
  if (typeof value === "boolean" || Number.isFinite(value)) return { is: "literal", text: String(value) };
  if (typeof value !== "object") return UNKNOWN;
  budget.nodes -= 1 + Object.keys(value).length;
  if (budget.nodes < 0) return UNKNOWN;
  if (!isRecord(value)) {
    const items = Object.values(value).map((item) => literal(item, budget));
    return { is: "tuple", items, required: items.length, rest: NEVER };
  }
  const properties = Object.entries(value).map(([name, item]) => {
    return { name, type: literal(item, budget), required: true, schema: {} };
  });
  return { is: "object", properties, rest: NEVER };
}

/** The type of a `const` or an `enum`. Undefined if there is none, or it is too long to list. */
export function listedValues(schema: Keywords, kinds: readonly Kind[]): Type | undefined {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (!Array.isArray(values) || values.length > MAX_LITERALS) return undefined;
  const possible = values.filter((value) => kinds.includes(kindOf(value) ?? "object"));
  return union(possible.map((value) => literal(value, { nodes: MAX_LITERAL_NODES })));
}
