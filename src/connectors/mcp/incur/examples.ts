import { isRecord } from "../../../values/is-record.ts";
import type { ManifestCommand } from "./manifest.ts";

function propertiesOf(schema: unknown): Map<string, unknown> {
  return new Map(Object.entries(isRecord(schema) && isRecord(schema.properties) ? schema.properties : {}));
}

/** The value that `String` turned into this text, or undefined where that cannot be told. */
function valueFrom(text: string, schema: unknown): unknown {
  if (!isRecord(schema)) return undefined;
  if (schema.type === "string") return text;
  if (schema.type === "boolean") return text === "true";
  if (schema.type === "number" || schema.type === "integer") return Number.isFinite(+text) ? +text : undefined;
  if (schema.type !== "array") return undefined;
  const items = text === "" ? [] : text.split(",").map((item) => valueFrom(item, schema.items));
  return items.includes(undefined) ? undefined : items;
}

/** A command's examples as arguments. incur prints them as lines with no quoting, so some cannot be read back and are left out. */
export function examplesOf({ name, schema, examples = [] }: ManifestCommand): Record<string, unknown>[] {
  const positional = [...propertiesOf(schema?.args)];
  const options = propertiesOf(schema?.options);
  return examples.flatMap(({ command }) => {
    const [head = "", ...flags] = command.slice(name.length).split(/ --(?=\S+ )/);
    const rest = head.slice(1);
    const words = rest === "" ? [] : positional.length === 1 ? [rest] : rest.split(" ");
    if (words.length > positional.length) return [];
    const entries = positional.slice(0, words.length).map(([key, kind], at) => [key, valueFrom(words[at] ?? "", kind)]);
    for (const flag of flags) {
      const key = flag.slice(0, flag.indexOf(" "));
      entries.push([key, valueFrom(flag.slice(key.length + 1), options.get(key))]);
    }
    return entries.some(([, value]) => value === undefined) ? [] : [Object.fromEntries(entries)];
  });
}
