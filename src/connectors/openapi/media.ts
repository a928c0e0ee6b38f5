import { type Node, nodeOf, partsOf } from "./nodes.ts";

/** In order of preference. */
const KINDS = ["json", "form", "multipart", "text", "binary"] as const;

export type MediaKind = (typeof KINDS)[number];

export interface Media {
  type: string;
  kind: MediaKind;
  schema: unknown;
  /** How each field of a form is written. */
  encoding: Node;
}

/** A media type without its parameters. */
export function essenceOf(type: string): string {
  return type.replace(/;.*/s, "").trim().toLowerCase();
}

export function kindOfType(type: string): MediaKind {
  const essence = essenceOf(type);
  if (/[/+]json$|\/x-amz-json-/.test(essence)) return "json";
  if (essence === "application/x-www-form-urlencoded") return "form";
  if (essence.startsWith("multipart/")) return "multipart";
  const text = /^text\/|[/+-](xml|yaml|ndjson|jsonl|javascript|graphql|sql|jwt|csv)$/.test(essence);
  return text ? "text" : "binary";
}

/** Whether a schema stands for raw bytes, in the words of any of the three versions. */
export function isFile(root: Node, schema: unknown): boolean {
  return partsOf(root, schema).some(
    ({ type, format, contentMediaType, contentEncoding }) =>
      type === "file" ||
      format === "binary" ||
      (typeof contentMediaType === "string" && !contentEncoding && kindOfType(contentMediaType) === "binary"),
  );
}

/** The entries of a `content` map, the preferred one first. */
export function mediaOf(root: Node, content: unknown): Media[] {
  const all = Object.entries(nodeOf(content)).map(([type, entry]): Media => {
    const { schema, encoding } = nodeOf(entry);
    const named = kindOfType(type);
    // Many generators write */* where they mean JSON.
    const open = /^(\*|application)\/\*$/.test(essenceOf(type)) && schema !== undefined;
    const kind = named === "json" || open ? (isFile(root, schema) ? "binary" : "json") : named;
    return { type, kind, schema, encoding: nodeOf(encoding) };
  });
  const rank = ({ kind, type }: Media): number =>
    KINDS.indexOf(kind) * 2 + (essenceOf(type) === "application/json" ? 0 : 1);
  return all.sort((a, b) => rank(a) - rank(b));
}
