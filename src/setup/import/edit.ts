import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../values/is-record.ts";

export type Keys = readonly string[];

/** One change to a file. `add` and `drop` are for an item of a list, and `write` is for a file that is all Pawl's. */
export type Edit =
  | { kind: "set" | "add" | "drop"; path: Keys; value: unknown }
  | { kind: "remove"; path: Keys }
  | { kind: "write"; text: string };

export type KeyEdit = Exclude<Edit, { kind: "write" }>;

export function valueAt(value: unknown, ...path: Keys): unknown {
  return path.reduce(
    (holder, key) => (isRecord(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined),
    value,
  );
}

export function entriesAt(value: unknown, ...path: Keys): [string, unknown][] {
  const table = valueAt(value, ...path);
  return isRecord(table) ? Object.entries(table) : [];
}

export function listAt(value: unknown, ...path: Keys): unknown[] {
  const list = valueAt(value, ...path);
  return Array.isArray(list) ? list : [];
}

export function stringsAt(value: unknown, ...path: Keys): string[] {
  return listAt(value, ...path).filter((item) => typeof item === "string");
}

/** Parsers differ in the prototypes that they give objects, which say nothing of the content. */
export function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(structuredClone(a), structuredClone(b));
}

export function isMade(content: unknown, edit: Edit): boolean {
  if (edit.kind === "write") return content === edit.text;
  if (edit.kind === "remove") return valueAt(content, ...edit.path) === undefined;
  if (edit.kind === "set") return isSame(valueAt(content, ...edit.path), edit.value);
  return listAt(content, ...edit.path).some((item) => isSame(item, edit.value)) === (edit.kind === "add");
}

/** What the content must be once the edit is made. */
export function edited(content: unknown, edit: KeyEdit, path: Keys = edit.path): unknown {
  const [key, ...rest] = path;
  if (key === undefined) {
    if (edit.kind === "remove") return undefined;
    if (edit.kind === "set") return edit.value;
    const others = listAt(content).filter((item) => !isSame(item, edit.value));
    return edit.kind === "add" ? [...others, edit.value] : others;
  }
  const inner = edited(valueAt(content, key), edit, rest);
  return Object.fromEntries(
    [...new Map(entriesAt(content)).set(key, inner)].filter(([, value]) => value !== undefined),
  );
}
