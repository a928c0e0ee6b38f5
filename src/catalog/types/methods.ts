import type { CatalogConnector, CatalogTool } from "../entries.ts";
import { docComment, prose, sample } from "./comments.ts";
import { quote } from "./kinds.ts";
import { INDENT, printType, type Style } from "./print.ts";
import type { ToolTypes } from "./tool-types.ts";
import { acceptsEmpty, type Type } from "./type-tree.ts";

const MAX_EXAMPLES = 3;
const MAX_NAME = 200;
const MARKS = { never: "", sometimes: "[may ask approval]", always: "[asks approval]" };
/** A type cannot start with these words. */
const TYPE_OPERATORS = new Set(["abstract", "asserts", "infer", "intrinsic", "keyof", "readonly", "unique"]);

/** The namespace that holds a connector's named types. */
export function namespaceOf({ global }: CatalogConnector): string {
  return TYPE_OPERATORS.has(global) ? `${global}$` : global;
}

/** `new(…)` would declare a constructor. */
export function methodKey({ identifier }: CatalogTool): string {
  return identifier === "new" ? quote(identifier) : identifier;
}

export function parameterOf(input: Type, text: string): string {
  const empty = input.is === "object" && input.properties.length === 0 && input.rest?.is === "never";
  return `args${acceptsEmpty(input) ? "?" : ""}: ${empty ? "{}" : text}`;
}

export function originalName(name: string, spelling: string): string {
  return name === spelling ? "" : `(${prose(quote(name.slice(0, MAX_NAME)), MAX_NAME)})`;
}

/** The comment above a method. The marks stay however little room there is for the description. */
export function methodComment(tool: CatalogTool, types: ToolTypes, maxLength: number): string {
  const { name, description, examples = [] } = tool.definition;
  const shown = examples.slice(0, MAX_EXAMPLES).map((example) => sample(example, Math.floor(maxLength / 2)));
  const notes = [
    MARKS[tool.asks],
    types.observed ? "[result type observed, not declared]" : "",
    maxLength >= MAX_NAME ? originalName(name, tool.identifier) : "",
    prose(description, maxLength),
    ...shown.map((example) => example && `@example ${tool.identifier}(${example})`),
  ];
  return docComment(notes, INDENT);
}

/** `result` stands in for the printed output type. */
export function printMethod(
  tool: CatalogTool,
  types: ToolTypes,
  style: Omit<Style, "direction">,
  result?: string,
): string {
  const input = printType(types.input, { ...style, direction: "input" }, INDENT);
  const output = result ?? (style.open ? "any" : printType(types.output, { ...style, direction: "output" }, INDENT));
  const parameter = parameterOf(types.input, input);
  return `${INDENT}${methodKey(tool)}(${parameter}): Promise<${output}>;\n`;
}
