// jsonc-parser's own `modify` drops the comments next to what it removes, and reformats the lines that it touches.
import { createScanner, findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { isRecord } from "../../values/is-record.ts";
import { edited, isSame, type KeyEdit } from "./edit.ts";

const splice = (text: string, start: number, end: number, insert = ""): string =>
  text.slice(0, start) + insert + text.slice(end);
const endOf = (node: Node): number => node.offset + node.length;
const lineStart = (text: string, offset: number): number => (offset > 0 ? text.lastIndexOf("\n", offset - 1) + 1 : 0);
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";

/** Makes an edit that is not yet made, and leaves every other character as it is. */
export function editJson(text: string, edit: KeyEdit): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) return editJson(`${text}${/(^|\n)$/.test(text) ? "" : "\n"}{}\n`, edit);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

  let holder = root;
  for (const [depth, key] of edit.path.entries()) {
    const next = findNodeAtLocation(holder, [key]);
    if (!next) {
      const value = edited(undefined, edit, edit.path.slice(depth + 1));
      if (holder.type !== "object") return text;
      return append(text, holder, unit, (indent) => `${JSON.stringify(key)}: ${render(value, indent, unit)}`);
    }
    holder = next;
  }

  if (edit.kind === "remove") return holder.parent ? cut(text, holder.parent) : text;
  if (edit.kind === "set") {
    return splice(text, holder.offset, endOf(holder), render(edit.value, indentAt(text, holder.offset), unit));
  }
  if (holder.type !== "array") return text;
  if (edit.kind === "add") return append(text, holder, unit, (indent) => render(edit.value, indent, unit));
  const item = holder.children?.find((child) => isSame(getNodeValue(child), edit.value));
  return item ? cut(text, item) : text;
}

function render(value: unknown, indent: string, unit: string): string {
  const inner = indent + unit;
  if (Array.isArray(value)) {
    const items = value.map((item) => render(item, inner, unit));
    const line = `[${items.join(", ")}]`;
    return items.length > 1 && line.length <= 80 ? line : block("[", items, "]");
  }
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return block(
    "{",
    entries.map(([key, item]) => `${JSON.stringify(key)}: ${render(item, inner, unit)}`),
    "}",
  );

  function block(open: string, lines: string[], close: string): string {
    return lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  }
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function append(text: string, holder: Node, unit: string, write: (indent: string) => string): string {
  const last = holder.children?.at(-1);
  const outer = indentAt(text, holder.offset);
  const indent = last && lineStart(text, last.offset) > holder.offset ? indentAt(text, last.offset) : outer + unit;
  const close = endOf(holder) - 1;
  const end = text.slice(0, close).trimEnd().length;
  const trailing = last !== undefined && commaAfter(text, last) !== undefined;
  const added = splice(text, end, close, `\n${indent}${write(indent)}${trailing ? "," : ""}\n${outer}`);
  return last && !trailing ? splice(added, endOf(last), endOf(last), ",") : added;
}

function cut(text: string, node: Node): string {
  const own = commaAfter(text, node);
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const before = own === undefined && previous ? commaAfter(text, previous) : undefined;

  let rest = splice(own === undefined ? text : splice(text, own, own + 1), node.offset, endOf(node));
  const start = lineStart(rest, node.offset);
  const end = rest.indexOf("\n", node.offset);
  if (end >= 0 && rest.slice(start, end).trim() === "") rest = splice(rest, start, end + 1);
  return before === undefined ? rest : splice(rest, before, before + 1);
}
