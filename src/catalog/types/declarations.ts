import type { CatalogConnector } from "../entries.ts";
import { docComment, prose } from "./comments.ts";
import { HOST_GLOBALS } from "./host-globals.ts";
import { quote } from "./kinds.ts";
import { methodComment, namespaceOf, originalName, printMethod } from "./methods.ts";
import { INDENT, printNamed } from "./print.ts";
import { readTool } from "./tool-types.ts";
import { reachable } from "./type-tree.ts";

interface DeclareOptions {
  /** Default true. */
  comments?: boolean;
  /**
   * For checking programs, with the ECMAScript library alone: no valid argument is rejected, a tool can be called by its
   * original name too, and results are `any`.
   */
  open?: boolean;
  /** For a compiler rather than a model: arguments also take the unlisted keys that their schemas allow. */
  extraKeys?: boolean;
}

const MAX_PROPERTY_COMMENT = 400;
const MAX_TOOL_COMMENT = 2000;
const MAX_INSTRUCTIONS = 4000;

/** Declares a global in a way that also compiles beside a browser's or Node's global of that name. */
function declareGlobal(connector: CatalogConnector, methods: string, open: boolean): string {
  const { global, tools } = connector;
  const clash = open ? undefined : HOST_GLOBALS.get(global);
  if (clash === undefined) return `declare const ${global}: {\n${methods}};\n`;
  const type = `declare namespace ${global} { interface $Tools {\n${methods}} }\n`;
  if (clash === "constant") {
    return `${type}// The DOM library owns this global. Write: (${global} as unknown as ${global}.$Tools)\n`;
  }
  if (clash !== "function") {
    // A second `var` must have the type of the first. Asking for that where there is no first would be circular.
    const host = clash === "node-variable" ? "{ Buffer: any }" : "{ onmessage: any }";
    const first = `(typeof globalThis extends { ${global}: infer First } ? First : never)`;
    return `${type}declare var ${global}: typeof globalThis extends ${host} ? ${first} : ${global}.$Tools;\n`;
  }
  const members = tools.map(({ identifier }, index) => {
    return `${INDENT}const $${index}: $Tools[${quote(identifier)}]; export { $${index} as ${identifier} };\n`;
  });
  return `${type}declare namespace ${global} {\n${members.join("")}}\n`;
}

function declareConnector(
  connector: CatalogConnector,
  { comments = true, open = false, extraKeys }: DeclareOptions,
): string {
  const { global, name, tools } = connector;
  const namespace = namespaceOf(connector);
  const style = {
    qualifier: `${namespace}.`,
    comments: comments ? MAX_PROPERTY_COMMENT : 0,
    open,
    extraKeys,
    // A connector with shared schemas checks its own arguments. The OpenAPI one sends Dates and BigInts as JSON.
    datesAsStrings: open && (connector.values === "json" || connector.shared !== undefined),
    bigIntsAsNumbers: open && connector.shared !== undefined,
  };
  const read = tools.map((tool) => ({ tool, types: readTool(connector, tool, open) }));
  const identifiers = new Set(tools.map(({ identifier }) => identifier));
  const methods = read.map(({ tool, types }) => {
    const original = tool.definition.name;
    const aliased = open && !identifiers.has(original);
    const alias = aliased ? `${INDENT}${quote(original)}: typeof ${global}.${tool.identifier};\n` : "";
    return (comments ? methodComment(tool, types, MAX_TOOL_COMMENT) : "") + printMethod(tool, types, style) + alias;
  });

  // A type that serves both ways is printed as an argument, the more lenient of the two.
  const inputs = reachable(read.map(({ types }) => types.input));
  const named = [...new Set([...inputs, ...reachable(read.map(({ types }) => types.output))])].map((type) => {
    return printNamed(type, { ...style, qualifier: "", direction: inputs.has(type) ? "input" : "output" }, INDENT);
  });
  const notes = comments ? [originalName(name, global), prose(connector.instructions, MAX_INSTRUCTIONS)] : [];
  const types = named.length > 0 ? `declare namespace ${namespace} {\n${named.join("")}}\n` : "";
  return docComment(notes, "") + declareGlobal(connector, methods.join(""), open) + types;
}

/** A `.d.ts` global script that compiles alone. */
export function declareConnectors(connectors: readonly CatalogConnector[], options: DeclareOptions = {}): string {
  return connectors.map((connector) => declareConnector(connector, options)).join("\n");
}
