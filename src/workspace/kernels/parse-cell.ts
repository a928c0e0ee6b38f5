import { type Program, parse } from "acorn";
import { messageOf } from "../../errors.ts";
import type { PreparedCell } from "./kernel.ts";
import { rewriteCell } from "./rewrite-cell.ts";

/** Turns a cell of TypeScript or JavaScript into what the kernel runs, line for line. Syntax errors are found here. */
export async function prepareCell(code: string): Promise<PreparedCell> {
  const source = code.replace(/^#!/, "//");
  // As in a browser's console, `{ a: 1 }` is an object rather than a block.
  const readings = /^\s*\{/.test(source) && source.trimEnd().endsWith("}") ? [`(${source})`, source] : [source];
  let failure: unknown;
  for (const reading of readings) {
    try {
      return rewriteCell(...(await read(reading)));
    } catch (error) {
      failure = error;
    }
  }
  const message = messageOf(failure);
  const line = Number(/\((\d+):\d+\)$/.exec(message)?.[1]);
  const text = source.split("\n")[line - 1]?.trim().slice(0, 200);
  const traceback = `SyntaxError: ${message}${text ? `\n    at line ${line}: ${text}` : ""}`;
  return { error: { name: "SyntaxError", message, traceback } };
}

/** The type stripper is slow to load. `f<T>(x)` is also valid JavaScript, with another meaning, so it cannot skip that. */
async function read(source: string): Promise<[string, Program]> {
  if (!/>\s*[(`]/.test(source.replaceAll("=>", ""))) {
    try {
      return [source, parseScript(source)];
    } catch {
      // It may be TypeScript.
    }
  }
  const { transform } = await import("sucrase");
  const { code } = transform(source, {
    transforms: ["typescript"],
    disableESTransforms: true,
    keepUnusedImports: true,
  });
  return [code, parseScript(code)];
}

function parseScript(source: string): Program {
  return parse(source, {
    ecmaVersion: "latest",
    allowAwaitOutsideFunction: true,
    allowImportExportEverywhere: true,
    allowReturnOutsideFunction: true,
    preserveParens: true,
    locations: true,
  });
}
