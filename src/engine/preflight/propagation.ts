import type { AnyNode, CallExpression } from "acorn";
import { walk } from "../../sandbox/syntax-tree.ts";
import { memberName, type Outline } from "./outline.ts";
import { LOOPS, type Reach, reachOf } from "./reach.ts";
import type { Sketcher } from "./sketch.ts";

/**
 * How an expression carries an error: it throws, it is a promise that rejects, it is a list with such a promise in it,
 * or it is a function whose calls throw or reject.
 */
type Carrier = "throws" | "rejects" | "list" | "thrower" | "rejecter";

type Place = readonly [AnyNode, Carrier];

function methodOf({ callee }: CallExpression): string {
  return (callee.type === "MemberExpression" && memberName(callee)) || "";
}

function isCallOf(call: CallExpression, object: string, method: string): boolean {
  const { callee } = call;
  const receiver = callee.type === "MemberExpression" && callee.object.type === "Identifier" && callee.object.name;
  return receiver === object && methodOf(call) === method;
}

function leaves(finalizer: AnyNode): boolean {
  let found = false;
  walk(finalizer, ({ type }) => {
    found ||= /^(Return|Break|Continue)Statement$/.test(type);
    return !found;
  });
  return found;
}

/** Follows an error outward. Wherever the trail is lost, the program is taken to handle the error. */
export class Propagation {
  readonly #outline: Outline;
  readonly #sketcher: Sketcher;
  /** Places from which no error gets out by code that always runs, and by any code that runs. */
  readonly #safe = { always: new Set<string>(), sometimes: new Set<string>() };

  constructor(outline: Outline, sketcher: Sketcher) {
    this.#outline = outline;
    this.#sketcher = sketcher;
  }

  /** How surely the program reaches this node, and is ended by an error there. */
  fatality(node: AnyNode, carrier: Carrier): Reach {
    if (!this.#escapes([node, carrier], "sometimes")) return "never";
    return this.#escapes([node, carrier], "always") ? "always" : "sometimes";
  }

  #escapes(from: Place, least: "always" | "sometimes"): boolean {
    const safe = this.#safe[least];
    const seen = new Set<string>();
    const places = [from];
    for (let place = places.pop(); place; place = places.pop()) {
      const [at, how] = place;
      if (at === this.#outline.root) return true;
      const key = `${at.start} ${at.end} ${at.type} ${how}`;
      if (seen.has(key) || safe.has(key)) continue;
      seen.add(key);
      const reach = reachOf(at, this.#outline, this.#sketcher);
      if (reach === "always" || reach === least) for (const next of this.#next(at, how)) places.push(next);
    }
    for (const key of seen) safe.add(key);
    return false;
  }

  #next(node: AnyNode, carrier: Carrier): Place[] {
    if (carrier === "throws") return this.#thrownFrom(node);
    if (node.type === "FunctionDeclaration") return this.#usesOf(node.id, carrier);
    const parent = this.#outline.parentOf(node);
    switch (parent?.type) {
      case "VariableDeclarator":
        return this.#usesOf(parent.id, carrier);
      case "ChainExpression":
        return [[parent, carrier]];
      case "ConditionalExpression":
        return parent.test === node ? [] : [[parent, carrier]];
      case "LogicalExpression":
        return parent.right === node ? [[parent, carrier]] : [];
      case "CallExpression":
        return this.#passedTo(parent, node, carrier);
    }
    if (carrier !== "rejects") return [];
    switch (parent?.type) {
      case "AwaitExpression":
        return [[parent, "throws"]];
      case "ArrayExpression":
        return [[parent, "list"]];
      case "ArrowFunctionExpression":
        return [[parent, "rejecter"]];
      case "ReturnStatement":
        return this.#thrownFrom(parent).map(([fn]) => [fn, "rejecter"]);
      case "MemberExpression": {
        const call = this.#outline.parentOf(parent);
        const chained = call?.type === "CallExpression" && call.callee === parent && call.arguments.length === 1;
        return chained && /^(then|finally)$/.test(methodOf(call)) ? [[call, "rejects"]] : [];
      }
      default:
        return [];
    }
  }

  #thrownFrom(node: AnyNode): Place[] {
    const outline = this.#outline;
    for (let at = node, up = outline.parentOf(at); up; at = up, up = outline.parentOf(at)) {
      if (up.type === "PropertyDefinition") return [];
      if (up.type === "TryStatement" && up.finalizer !== at) {
        if ((up.handler && up.block === at) || (up.finalizer && leaves(up.finalizer))) return [];
      }
      if ("params" in up) return up.generator ? [] : [[up, up.async ? "rejecter" : "thrower"]];
    }
    return [];
  }

  #passedTo(call: CallExpression, node: AnyNode, carrier: Carrier): Place[] {
    if (carrier === "rejects") return [];
    if (carrier === "list") return isCallOf(call, "Promise", "all") ? [[call, "rejects"]] : [];
    if (call.callee === node) return [[call, carrier === "thrower" ? "throws" : "rejects"]];
    const method = methodOf(call);
    if (method === "then" || method === "catch" || isCallOf(call, "codemode", "step")) return [[call, "rejects"]];
    if (carrier === "thrower") return LOOPS.test(method) ? [[call, "throws"]] : [];
    return method === "map" ? [[call, "list"]] : [];
  }

  #usesOf(name: AnyNode | null | undefined, carrier: Carrier): Place[] {
    if (name?.type !== "Identifier" || !this.#outline.soleDeclaration(name.name)) return [];
    return (this.#outline.references.get(name.name) ?? []).map((use) => [use, carrier]);
  }
}
