import type { AnyNode } from "acorn";

/** Puts `text` in place of a stretch of source. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Goes below each node for which `visit` gives true. */
export function walk(root: AnyNode, visit: (node: AnyNode) => boolean): void {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (!visit(node)) continue;
    for (const field of Object.values(node)) {
      if (typeof field?.type === "string") stack.push(field);
      else if (Array.isArray(field)) for (const child of field) if (child) stack.push(child);
    }
  }
}

/** Makes edits that do not overlap, and keeps the line ends of what they replace. */
export function applyEdits(code: string, edits: readonly Edit[]): string {
  let result = "";
  let done = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += code.slice(done, start) + text + code.slice(start, end).replace(/[^\n]+/g, "");
    done = end;
  }
  return result + code.slice(done);
}
