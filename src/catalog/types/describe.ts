import { clip } from "../../values/clip.ts";
import type { CatalogConnector, CatalogTool } from "../entries.ts";
import { docComment, prose } from "./comments.ts";
import { methodComment, methodKey, namespaceOf, originalName, printMethod } from "./methods.ts";
import { INDENT, printNamed, printType, type Style } from "./print.ts";
import { type SnippetEntry, sketchCall, snippetCall, snippetInput } from "./signature.ts";
import { sketch } from "./sketch.ts";
import { findNamed, readTool, type ToolTypes } from "./tool-types.ts";
import { type Direction, type Named, reachable, type Type } from "./type-tree.ts";

export { signatureOf, snippetSignature } from "./signature.ts";

interface Described {
  /** Never longer than the budget. */
  text: string;
  /** What was left out, nearest first: `global.identifier` for a tool, `global#TypeName` for a type. */
  omitted: string[];
}

const MAX_OMITTED = 200;
/** Lengths of a property's description, tried in turn until the whole fits. */
const COMMENT_LENGTHS = [1000, 200, 60, 0];
/** With less room than this for each tool, some are only named. */
const LEAST_FOR_A_TOOL = 200;
/** Once this many types in a row have not fitted, the rest are not tried. */
const MAX_MISSES = 20;

const RAISE_BUDGET = "// Shortened: raise maxLength for the rest.\n";

interface Method {
  text: string;
  /** Some of its types are not written in full. */
  sketched: boolean;
}

type Roots = Record<Direction, Type[]>;

function firstThatFits(
  print: (comments: number) => string,
  room: number,
  lengths = COMMENT_LENGTHS,
): string | undefined {
  for (const comments of lengths) {
    const text = print(comments);
    if (text.length <= room) return text;
  }
  return undefined;
}

/** A comment that names as many as fit, and counts the rest. */
function leftOut(lead: string, names: readonly string[], room: number, advice = ""): string {
  if (names.length === 0) return "";
  const more = (count: number): string => `${count} more${advice}`;
  const whole = `// ${lead}: ${names.slice(0, MAX_OMITTED).join(", ")}\n`;
  if (names.length <= MAX_OMITTED && whole.length <= room) return whole;
  let left = room - `// ${lead}: ${more(names.length)}\n`.length;
  if (left < 0) return "";
  const shown = names.slice(0, MAX_OMITTED).filter((name) => {
    left -= name.length + 2;
    return left >= 0;
  });
  return `// ${lead}: ${[...shown, more(names.length - shown.length)].join(", ")}\n`;
}

/** The named types that `roots` need, those of arguments before those of results, and nearest first. */
function chooseTypes(roots: Roots, room: number, indent: string, shown?: Named): { text: string; missing: Named[] } {
  const texts = new Map<Named, string>();
  const found = new Set<Named>();
  let left = room;
  for (const direction of ["input", "output"] as const) {
    let misses = 0;
    const enter = (named: Named): boolean => {
      if (named === shown || texts.has(named)) return named === shown;
      if (misses >= MAX_MISSES) return false;
      const print = (comments: number): string => printNamed(named, { direction, qualifier: "", comments }, indent);
      // No type's comments may crowd out the types behind it.
      const text = firstThatFits(print, left / 2, COMMENT_LENGTHS.slice(1, -1)) ?? firstThatFits(print, left, [0]);
      misses = text === undefined ? misses + 1 : 0;
      if (text === undefined) return false;
      texts.set(named, text);
      left -= text.length;
      return true;
    };
    for (const named of reachable(roots[direction], enter)) found.add(named);
  }
  return {
    text: [...texts.values()].join(""),
    missing: [...found].filter((named) => named !== shown && !texts.has(named)),
  };
}

/** Follows `head` with the types that fit, and a note on those that do not. `own` is the type that was asked for. */
function withTypes(
  connector: CatalogConnector,
  head: string,
  roots: Roots,
  room: number,
  own?: [Named, string],
): Described {
  const block = (body: string): string => body && `declare namespace ${namespaceOf(connector)} {\n${body}}\n`;
  const [shown, first = ""] = own ?? [];
  const left = room - head.length - block(`${first} `).length;
  let chosen = chooseTypes(roots, left, INDENT, shown);
  if (chosen.missing.length > 0) chosen = chooseTypes(roots, left - noteRoom(room), INDENT, shown);
  const text = head + block(first + chosen.text);
  const names = chosen.missing.map(({ name }) => name);
  const note = leftOut(`Types left out (describe "${connector.global}#NAME")`, names, room - text.length);
  return { text: text + note, omitted: names.slice(0, MAX_OMITTED).map((name) => `${connector.global}#${name}`) };
}

function noteRoom(maxLength: number): number {
  return Math.min(Math.max(120, Math.floor(maxLength / 10)), Math.floor(maxLength / 3));
}

function within({ text, omitted }: Described, maxLength: number): Described {
  return { text: clip(text, maxLength), omitted: omitted.slice(0, MAX_OMITTED) };
}

/** A method in as much detail as fits. Comments give way before types, and the result before the argument. */
function fitMethod(connector: CatalogConnector, tool: CatalogTool, types: ToolTypes, room: number): Method {
  const qualifier = `${namespaceOf(connector)}.`;
  const comment = (length: number): string => methodComment(tool, types, Math.min(length, Math.floor(room / 3)));
  const print = (comments: number, result?: string): string => {
    return comment(Math.max(400, 8 * comments)) + printMethod(tool, types, { qualifier, comments }, result);
  };
  const output: Style = { direction: "output", qualifier, comments: 0 };
  const bare = printType(types.output, output, INDENT);
  const brief = bare.length <= room / 2 ? bare : sketch(types.output, output, Math.floor(room / 4));
  const whole = firstThatFits(print, room, COMMENT_LENGTHS.slice(0, 1));
  const text = whole ?? firstThatFits((comments) => print(comments, brief), room);
  if (text !== undefined) return { text, sketched: whole === undefined && brief !== bare };
  const note = comment(Math.min(400, Math.floor(room / 4)));
  const call = sketchCall(methodKey(tool), types, qualifier, room - note.length - 4);
  return { text: `${note}${INDENT}${call};\n`, sketched: true };
}

function rootsOf(all: readonly ToolTypes[]): Roots {
  return { input: all.map(({ input }) => input), output: all.map(({ output }) => output) };
}

/** What to hold back for named types and the note on them. */
function typeRoom(roots: Roots, room: number): number {
  const needed = reachable([...roots.input, ...roots.output], () => false).size > 0;
  return needed ? Math.max(noteRoom(room), Math.floor(room / 4)) : 0;
}

export function describeTool(connector: CatalogConnector, tool: CatalogTool, maxLength: number): Described {
  const types = readTool(connector, tool);
  const roots = rootsOf([types]);
  const frame = (method: string): string => `declare const ${connector.global}: {\n${method}};\n`;
  const room = maxLength - frame("").length - RAISE_BUDGET.length - typeRoom(roots, maxLength);
  const { text, sketched } = fitMethod(connector, tool, types, room);
  return within(withTypes(connector, frame(text) + (sketched ? RAISE_BUDGET : ""), roots, maxLength), maxLength);
}

/** Reads the schemas of only the tools that it prints. */
export function describeConnector(connector: CatalogConnector, maxLength: number): Described {
  const { global, name, tools } = connector;
  const comment = docComment(
    [originalName(name, global), prose(connector.instructions, Math.floor(maxLength / 4))],
    "",
  );
  const frame = (methods: string): string => `${comment}declare const ${global}: {\n${methods}};\n`;
  const advice = `// Some are shortened: describe "${global}.NAME" for the whole.\n`;
  const room = maxLength - frame("").length - advice.length;
  const least = (tool: CatalogTool): number => LEAST_FOR_A_TOOL + tool.identifier.length + tool.definition.name.length;
  let left = tools.reduce((sum, tool) => sum + least(tool), 0) <= room ? room : room / 2;
  const printed = tools.filter((tool) => {
    left -= least(tool);
    return left >= 0;
  });
  const rest = tools.slice(printed.length).map(({ identifier }) => identifier);
  const lead = `Tools left out (describe "${global}.NAME")`;
  const note = leftOut(lead, rest, printed.length > 0 ? Math.floor(room / 2) : room, "; find them with search");

  const methods = printed.map((tool) => {
    const types = readTool(connector, tool);
    return { tool, types, ...fitMethod(connector, tool, types, room) };
  });
  const roots = rootsOf(methods.map(({ types }) => types));
  left = room - note.length - typeRoom(roots, room - note.length);
  // Shortest first, so that what one does not need goes to the longer ones.
  for (const [index, method] of methods.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.floor(left / (methods.length - index));
    if (method.text.length > share) Object.assign(method, fitMethod(connector, method.tool, method.types, share));
    left -= method.text.length;
  }
  const head =
    frame(methods.map(({ text }) => text).join("")) + (methods.some(({ sketched }) => sketched) ? advice : "");
  const body = withTypes(connector, head, roots, maxLength - note.length);
  const paths = rest.slice(0, MAX_OMITTED).map((identifier) => `${global}.${identifier}`);
  return within({ text: body.text + note, omitted: [...paths, ...body.omitted] }, maxLength);
}

export function describeType(connector: CatalogConnector, typeName: string, maxLength: number): Described | undefined {
  const named = findNamed(connector, typeName);
  if (named === undefined) return undefined;
  const style: Style = { direction: "input", qualifier: "", comments: 0 };
  const room = maxLength - `declare namespace ${namespaceOf(connector)} {\n}\n`.length - noteRoom(maxLength);
  const line = (type: string): string => `${INDENT}type ${named.name} = ${type};\n`;
  const text =
    firstThatFits((comments) => printNamed(named, { ...style, comments }, INDENT), room) ??
    line(sketch(named.type(), style, room - line("").length));
  return within(withTypes(connector, "", { input: [named.type()], output: [] }, maxLength, [named, text]), maxLength);
}

/** A snippet's types have no path of their own, so only the text names those that did not fit. */
export function describeSnippet(snippet: SnippetEntry, maxLength: number): Described {
  const input = snippetInput(snippet);
  const roots = { input: [input], output: [] };
  const style: Style = { direction: "input", qualifier: "", comments: 0 };
  const comment = docComment([prose(snippet.description, Math.floor(maxLength / 3))], INDENT);
  const frame = (type: string): string => {
    return `declare const codemode: {\n${comment}${INDENT}${snippetCall(snippet.name, input, type)};\n};\n`;
  };
  const room = maxLength - typeRoom(roots, maxLength);
  const head =
    firstThatFits((comments) => frame(printType(input, { ...style, comments }, INDENT)), room) ??
    frame(sketch(input, style, room - frame("").length));
  const { text, missing } = chooseTypes(roots, maxLength - head.length - noteRoom(maxLength), "");
  const names = missing.map(({ name }) => name);
  const note = leftOut("Types left out", names, maxLength - head.length - text.length);
  return within({ text: head + text + note, omitted: [] }, maxLength);
}
