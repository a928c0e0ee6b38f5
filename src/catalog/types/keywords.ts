import { isRecord } from "../../values/is-record.ts";
import { keyOfToken } from "../../values/pointer.ts";

export type Keywords = Record<string, unknown>;

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [];
}

/** The keywords that hold a schema, or a list of them, and bear on a type. */
export const NESTING: readonly string[] = [
  ...["additionalItems", "additionalProperties", "allOf", "anyOf", "else", "items", "oneOf", "prefixItems", "then"],
];

/** The same for keywords that hold schemas by name. */
export const NESTING_BY_NAME: readonly string[] = ["properties", "patternProperties"];

const STRUCTURE = ["$ref", ...NESTING, ...NESTING_BY_NAME];
const SHORT_LIST = 4;
const MOST_KINDS = 7;

/** Whether its type is about as short as a name for it would be. */
export function isSimple(schema: unknown): boolean {
  if (!isRecord(schema)) return true;
  if (STRUCTURE.some((keyword) => typeof schema[keyword] === "object") || typeof schema.$ref === "string") return false;
  if (listOf(schema.type).length > MOST_KINDS) return false;
  const values = [...listOf(schema.enum).slice(0, SHORT_LIST + 1), ...("const" in schema ? [schema.const] : [])];
  if (values.length > SHORT_LIST || listOf(schema.required).length > SHORT_LIST) return false;
  return values.every((value) => (typeof value === "string" ? value.length < 80 : !value || typeof value !== "object"));
}

/** The steps of a JSON Pointer that is written as a URI fragment, without its `#`. */
export function segmentsOf(fragment: string): string[] {
  let pointer = fragment;
  try {
    pointer = decodeURIComponent(fragment);
  } catch {
    // Real documents hold a bare `%`, which then stands for itself.
  }
  return pointer.split("/").slice(1).map(keyOfToken);
}

export function follow(root: unknown, segments: readonly string[]): unknown {
  let value = root;
  for (const segment of segments) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, segment)) return undefined;
    value = (value as Keywords)[segment];
  }
  return value;
}
