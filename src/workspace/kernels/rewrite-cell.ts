import type { AnyNode, ForOfStatement, ImportDeclaration, Pattern, Program, VariableDeclaration } from "acorn";
import { SUPPORT } from "./protocol.ts";

/**
 * Makes a cell the body of a generator, with every line where it was. What it declares at the top level is assigned to
 * globals, so later cells can use it and declare it again. Each top-level `await` becomes a `yield`, so the kernel can
 * stop the cell there. The last expression is returned.
 */
export function rewriteCell(source: string, program: Program): { code: string; names: string[] } {
  return new Rewriter(source).rewrite(program);
}

class Rewriter {
  readonly #source: string;
  readonly #names = new Set<string>();
  /** Statements that run before the rest, as imports and function declarations do. */
  readonly #hoisted: string[] = [];
  #isInFunction = false;

  constructor(source: string) {
    this.#source = source;
  }

  rewrite(program: Program): { code: string; names: string[] } {
    const last = program.body.findLast(({ type }) => type !== "EmptyStatement");
    const body = this.#splice(0, this.#source.length, program.body, (node) =>
      node === last && node.type === "ExpressionStatement"
        ? this.#padded(node, `;return (${this.#text(node.expression)});`)
        : this.#topLevel(node),
    );
    return { code: this.#hoisted.join("") + body, names: [...this.#names] };
  }

  #topLevel(node: AnyNode): string {
    switch (node.type) {
      case "VariableDeclaration":
        return node.kind.endsWith("using") ? this.#text(node) : this.#padded(node, `${this.#assignments(node)};`);
      case "ClassDeclaration":
        if (!node.id) return `void ${this.#text(node)};`;
        this.#names.add(node.id.name);
        return `${node.id.name} = ${this.#text(node)};`;
      case "FunctionDeclaration": {
        const { id } = node;
        if (!id) return `void ${this.#text(node)};`;
        // Under its own name it would be a local, which its neighbours would keep calling after a redefinition.
        const local = `${SUPPORT}_${id.name}`;
        this.#names.add(id.name);
        this.#hoisted.push(`${id.name} = ${SUPPORT}.named(${local}, "${id.name}");`);
        return this.#source.slice(node.start, id.start) + local + this.#text(node).slice(id.end - node.start);
      }
      case "ImportDeclaration":
        this.#hoisted.push(this.#import(node));
        return this.#padded(node, ";");
      case "ExportNamedDeclaration":
      case "ExportDefaultDeclaration": {
        const { declaration } = node;
        if (!declaration) return this.#padded(node, ";");
        const text = this.#topLevel(declaration);
        return this.#padded(node, declaration.type.endsWith("Declaration") ? text : `void (${text});`);
      }
      default:
        return this.#text(node);
    }
  }

  #text(node: AnyNode, parent?: AnyNode): string {
    if (node.type === "ImportExpression") return `${SUPPORT}.load${this.#inner(node).slice("import".length)}`;
    if (node.type === "MetaProperty" && node.meta.name === "import") return `${SUPPORT}.meta`;
    if (this.#isInFunction) return this.#inner(node);
    if (node.type.includes("Function") || node.type === "StaticBlock") {
      this.#isInFunction = true;
      const text = this.#inner(node);
      this.#isInFunction = false;
      return text;
    }
    if (node.type === "AwaitExpression") return this.#padded(node, awaited(this.#text(node.argument), node));
    if (node.type === "ForOfStatement" && node.await) return this.#forAwait(node);
    if (node.type !== "VariableDeclaration" || node.kind !== "var") return this.#inner(node);
    if (parent && "left" in parent && parent.left === node) return this.#targets(node);
    const isInHead = parent?.type === "ForStatement" && parent.init === node;
    return this.#padded(node, this.#assignments(node) + (isInHead ? "" : ";"));
  }

  #inner(node: AnyNode): string {
    const children = Object.values(node).flat().filter(isNode);
    // Of a shorthand property's key and value, which start together, the value is the one to keep.
    children.sort((a, b) => a.start - b.start || b.end - a.end);
    return this.#splice(node.start, node.end, children, (child) => this.#text(child, node));
  }

  #splice(start: number, end: number, nodes: readonly AnyNode[], replace: (node: AnyNode) => string): string {
    let text = "";
    let at = start;
    for (const node of nodes) {
      if (node.start < at) continue;
      text += this.#source.slice(at, node.start) + replace(node);
      at = node.end;
    }
    return text + this.#source.slice(at, end);
  }

  /** `text`, with any line breaks of the node that it lacks. */
  #padded(node: AnyNode, text: string): string {
    const lines = (node.loc?.end.line ?? 0) - (node.loc?.start.line ?? 0);
    return lines === 0 ? text : text + "\n".repeat(Math.max(0, lines + 1 - text.split("\n").length));
  }

  #assignments(node: VariableDeclaration): string {
    const list = this.#splice(
      node.start + node.kind.length,
      node.declarations.at(-1)?.end ?? 0,
      node.declarations,
      (each) =>
        each.type === "VariableDeclarator" && !each.init && node.kind !== "var"
          ? `${this.#inner(each)} = void 0`
          : this.#inner(each),
    );
    for (const { id } of node.declarations) this.#declare(id);
    return `void (${list})`;
  }

  #targets(node: VariableDeclaration): string {
    for (const { id } of node.declarations) this.#declare(id);
    return this.#inner(node).slice(node.kind.length);
  }

  #declare(pattern: Pattern | null): void {
    if (pattern?.type === "Identifier") this.#names.add(pattern.name);
    else if (pattern?.type === "RestElement") this.#declare(pattern.argument);
    else if (pattern?.type === "AssignmentPattern") this.#declare(pattern.left);
    else if (pattern?.type === "ArrayPattern") for (const each of pattern.elements) this.#declare(each);
    else if (pattern?.type === "ObjectPattern") {
      for (const each of pattern.properties) this.#declare(each.type === "Property" ? each.value : each);
    }
  }

  #forAwait(node: ForOfStatement): string {
    const [steps, step] = [`${SUPPORT}Steps`, `${SUPPORT}Step`];
    const assignment = `${this.#text(node.left, node)} = ${step}.value`;
    const isLocal = node.left.type === "VariableDeclaration" && node.left.kind !== "var";
    return this.#padded(
      node,
      `for (const ${steps} of ${SUPPORT}.steps(${this.#text(node.right)})) { const ${step} = ${awaited(steps, node)}; ` +
        `if (${step}.done) break; ${isLocal ? assignment : `(${assignment})`}; ${this.#text(node.body, node)} }`,
    );
  }

  #import(node: ImportDeclaration): string {
    const wanted: string[] = [];
    const bindings = node.specifiers.map((specifier) => {
      const { name } = specifier.local;
      this.#names.add(name);
      if (specifier.type === "ImportNamespaceSpecifier") return `${name} = ${SUPPORT}Module;`;
      const imported = specifier.type === "ImportSpecifier" ? specifier.imported : undefined;
      const key = JSON.stringify(imported?.type === "Identifier" ? imported.name : (imported?.value ?? "default"));
      wanted.push(key);
      return `${name} = ${SUPPORT}Module[${key}];`;
    });
    const attributes = node.attributes.map((each) => this.#inner(each)).join();
    const options = attributes ? `{ with: { ${attributes} } }` : "void 0";
    const loading = `${SUPPORT}.load(${node.source.raw}, ${options}, [${wanted.join()}])`;
    return `{ const ${SUPPORT}Module = ${awaited(loading, node)}; ${bindings.join("")} }`;
  }
}

/** It starts with a name, since a bracket would join it to a line before that has no semicolon. */
function awaited(expression: string, node: AnyNode): string {
  return `${SUPPORT}.same(yield [${expression}, ${node.loc?.start.line}])`;
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}
