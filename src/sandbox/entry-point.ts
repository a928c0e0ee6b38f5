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
      for (const { local, exported: as } of node.specifiers) {
        if (local.type === "Identifier" && as.type === "Identifier" && as.name === "default") entry = local.name;
      }
    } else if (node.type !== "EmptyStatement") statements.push(node);
  }

  const last = statements.findLast((node) => node.type !== "FunctionDeclaration");
  const functions = topLevelFunctions(statements);
  const uses = usesOf(exported && entry === DEFAULT_EXPORT ? [...statements, exported] : statements, functions);
  if (entry === undefined)
    entry = last?.type === "ReturnStatement" ? undefined : unusedEntry(statements, functions, uses);
  else if (uses.reached.has(entry)) entry = undefined;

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
function unusedEntry(statements: AnyNode[], functions: Map<string, AnyNode>, uses: Uses): string | undefined {
  const unused = [...functions.keys()].filter((name) => !uses.mentioned.has(name));
  if (unused.length === 1 && statements.every(onlyDeclares)) return unused[0];
  return functions.has("main") && !uses.reached.has("main") ? "main" : undefined;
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

interface Uses {
  /** The top-level functions that are mentioned outside themselves. */
  mentioned: Set<string>;
  /** Those that the other statements mention, at any remove. Only they can run without an entry point. */
  reached: Set<string>;
}

function usesOf(statements: AnyNode[], functions: Map<string, AnyNode>): Uses {
  if (functions.size === 0) return { mentioned: new Set(), reached: new Set() };
  const homes = new Set(functions.values());
  const labels = new Set<AnyNode>();

  function mentionsIn(root: AnyNode): string[] {
    const names: string[] = [];
    walk(root, (node) => {
      if (node.type === "MemberExpression" && !node.computed) labels.add(node.property);
      if ("key" in node && "computed" in node && !node.computed && !("shorthand" in node && node.shorthand))
        labels.add(node.key);
      if (node.type === "Identifier" && !labels.delete(node) && functions.has(node.name)) names.push(node.name);
      return node === root || !homes.has(node);
    });
    return names;
  }

  const inside = new Map([...functions].map(([own, home]) => [own, mentionsIn(home).filter((name) => name !== own)]));
  const reached = new Set(statements.filter((statement) => !homes.has(statement)).flatMap(mentionsIn));
  for (const caller of reached) for (const name of inside.get(caller) ?? []) reached.add(name);
  return { mentioned: new Set([...reached, ...[...inside.values()].flat()]), reached };
}

function unwrap(node: AnyNode): AnyNode {
  return node.type === "ParenthesizedExpression" ? unwrap(node.expression) : node;
}

function isFunction({ type }: AnyNode): boolean {
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}
