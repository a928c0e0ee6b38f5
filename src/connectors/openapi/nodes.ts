import { keyOfToken } from "../../values/pointer.ts";

/** An object of a document. Real documents break their specification freely, so each field is read with care. */
export type Node = Record<string, unknown>;

const MAX_REF_CHAIN = 100;

export function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

export function nodeOf(value: unknown): Node {
  return isNode(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value.trim() !== "" ? value.trim() : undefined;
}

export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** What a local reference such as `#/components/schemas/Pet` points at. */
export function target(root: unknown, ref: string): unknown {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let value = root;
  for (const token of ref.split("/").slice(1)) {
    if (typeof value !== "object" || value === null) return undefined;
    value = own(value as Node, keyOfToken(unescaped(token)));
  }
  return value;
}

/** The object behind any references, under the fields that stand beside them. Throws if they lead nowhere. */
export function follow(root: Node, value: unknown): Node {
  let node = nodeOf(value);
  for (let hops = 0; typeof node.$ref === "string"; hops++) {
    const { $ref, ...beside } = node;
    const next = hops < MAX_REF_CHAIN ? target(root, $ref) : undefined;
    if (!isNode(next)) throw new Error(`the reference ${$ref} leads nowhere`);
    node = { ...next, ...beside };
  }
  return node;
}

/** A schema and all that it includes through `$ref` and `allOf`. */
export function partsOf(root: Node, schema: unknown): Node[] {
  const parts = new Set<Node>(isNode(schema) ? [schema] : []);
  for (const { $ref, allOf } of parts) {
    const included = [typeof $ref === "string" ? target(root, $ref) : undefined, ...listOf(allOf)];
    for (const part of included) if (isNode(part)) parts.add(part);
  }
  return [...parts];
}
