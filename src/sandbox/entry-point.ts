import type { AnyNode, ExportDefaultDeclaration, ExpressionStatement, Program } from "acorn";
import { applyEdits, type Edit, walk } from "./syntax-tree.ts";

const DEFAULT_EXPORT = "__pawlDefault";
/** The body is called with the input, which a variable of its own may hide by name. */
const ARGUMENTS = "(arguments[0] ?? undefined)";

/**
 * Removes a program's `export`s, and makes it run its entry point, if it has one, and return its value.
 * It makes the edits in `marks` too.
 */
export function toFunctionBody(code: string, tree: Program, marks: readonly Edit[]): string {
  const edits = [...marks];
  const statements: AnyNode[] = [];
  let exported: ExportDefaultDeclaration | undefined;
  let entry: string | undefined;
  for (const node of tree.body) {
    if (node.type === "ExportDefaultDeclaration") {
      exported = node;
      const { declaration } = node;
      const isNamed = declaration.type === "FunctionDeclaration" && declaration.id;
      entry = isNamed ? isNamed.name : declaration.type === "Identifier" ? declaration.name : DEFAULT_EXPORT;
      edits.push({ start: node.start, end: declaration.start, text: isNamed ? ";" : `;const ${DEFAULT_EXPORT} = (` });
      if (isNamed) statements.push(declaration);
      else edits.push({ start: declaration.end, end: node.end, text: ");" });
    } else if (node.type === "ExportNamedDeclaration") {
      edits.push({ start: node.start, end: node.declaration?.start ?? node.end, text: ";" });
      if (node.declaration) statements.push(node.declaration);
    } else if (node.type !== "EmptyStatement") statements.push(node);
  }

  const last = statements.findLast((node) => node.type !== "FunctionDeclaration");
  const functions = topLevelFunctions(statements);
  const used = namesUsed(exported && entry === DEFAULT_EXPORT ? [...statements, exported] : statements, functions);
  if (entry === undefined)
    entry = last?.type === "ReturnStatement" ? undefined : unusedEntry(statements, functions, used);
  else if (functions.has(entry) && used.has(entry)) entry = undefined;

  if (entry !== undefined) {
    return `${applyEdits(code, edits)}\n;return typeof ${entry} === "function" ? ${entry}${ARGUMENTS} : ${entry};`;
  }
  if (last?.type === "ExpressionStatement") edits.push(...returning(last, functions));
  return applyEdits(code, edits);
}

function returning(statement: ExpressionStatement, functions: Map<string, AnyNode>): Edit[] {
  let value = unwrap(statement.expression);
  if (value.type === "AssignmentExpression") return [];
  // `void main()` says only that its writer did not care to wait.
  if (value.type === "UnaryExpression" && value.operator === "void") value = value.argument;
  const isEntry = isFunction(value) || (value.type === "Identifier" && functions.has(value.name));
  return [
    { start: statement.start, end: value.start, text: ";0;return (" },
    { start: value.end, end: statement.end, text: isEntry ? `)${ARGUMENTS};` : ");" },
  ];
}

/** A function that nothing calls is the entry point if it is `main`, or if the program does nothing else. */
function unusedEntry(statements: AnyNode[], functions: Map<string, AnyNode>, used: Set<string>): string | undefined {
  const unused = [...functions.keys()].filter((name) => !used.has(name));
  if (unused.includes("main")) return "main";
  return unused.length === 1 && statements.every(onlyDeclares) ? unused[0] : undefined;
}

function onlyDeclares(statement: AnyNode): boolean {
  if (statement.type === "ExpressionStatement") return statement.directive !== undefined;
  if (!statement.type.endsWith("Declaration")) return false;
  let acts = false;
  walk(statement, (node) => {
    acts ||= node.type === "AwaitExpression" || node.type === "CallExpression";
    return !isFunction(node);
  });
  return !acts;
}

function topLevelFunctions(statements: AnyNode[]): Map<string, AnyNode> {
  const functions = new Map<string, AnyNode>();
  for (const node of statements) {
    if (node.type === "FunctionDeclaration" && node.id) functions.set(node.id.name, node);
    if (node.type !== "VariableDeclaration") continue;
    for (const declarator of node.declarations) {
      const { id, init } = declarator;
      if (id.type === "Identifier" && init && isFunction(unwrap(init))) functions.set(id.name, declarator);
    }
  }
  return functions;
}

/** The top-level functions that are mentioned outside themselves. */
function namesUsed(statements: AnyNode[], functions: Map<string, AnyNode>): Set<string> {
  const used = new Set<string>();
  if (functions.size === 0) return used;
  const labels = new Set<AnyNode>();
  for (const statement of statements) {
    walk(statement, (node) => {
      if (node.type === "MemberExpression" && !node.computed) labels.add(node.property);
      if ("key" in node && "computed" in node && !node.computed && !("shorthand" in node && node.shorthand))
        labels.add(node.key);
      if (node.type !== "Identifier" || labels.delete(node)) return true;
      const home = functions.get(node.name);
      if (home && (node.start < home.start || node.start >= home.end)) used.add(node.name);
      return true;
    });
  }
  return used;
}

function unwrap(node: AnyNode): AnyNode {
  return node.type === "ParenthesizedExpression" ? unwrap(node.expression) : node;
}

function isFunction({ type }: AnyNode): boolean {
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}
