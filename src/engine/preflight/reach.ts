import type { AnyNode } from "acorn";
import { memberName, type Outline } from "./outline.ts";
import type { Sketcher } from "./sketch.ts";

/** Whether a node runs when its function does. The body of a loop is taken to run. */
export type Reach = "always" | "sometimes" | "never";

/** The methods of an array that call a function for each item. */
export const LOOPS = /^(map|flatMap|forEach|filter|find|findIndex|findLast|some|every|reduce|sort)$/;

function isOptional(node: AnyNode): boolean {
  for (let at = node; at.type === "CallExpression" || at.type === "MemberExpression"; ) {
    if (at.optional) return true;
    at = at.type === "CallExpression" ? at.callee : at.object;
  }
  return false;
}

function isRuledOut(child: AnyNode, parent: AnyNode, sketcher: Sketcher): boolean {
  const { type } = parent;
  const branches = type === "IfStatement" || type === "ConditionalExpression" || type === "WhileStatement";
  const test = branches ? parent.test : type === "LogicalExpression" ? parent.left : undefined;
  const known = test && test !== child ? sketcher.of(test) : undefined;
  if (known?.kind !== "constant") return false;
  const operator = type === "LogicalExpression" ? parent.operator : undefined;
  const needsFalsy = operator === "||" || ("alternate" in parent && parent.alternate === child);
  return operator === "??" ? known.value !== null : Boolean(known.value) === needsFalsy;
}

/** `typeof main === "function"`, of a function that the program declares. An entry point is called under this test. */
function confirmsFunction(test: AnyNode, outline: Outline): boolean {
  if (test.type !== "BinaryExpression" || test.operator !== "===") return false;
  const { left, right } = test;
  if (right.type !== "Literal" || right.value !== "function") return false;
  if (left.type !== "UnaryExpression" || left.operator !== "typeof" || left.argument.type !== "Identifier")
    return false;
  const declaration = outline.soleDeclaration(left.argument.name);
  if (declaration?.type === "VariableDeclarator") return Boolean(declaration.init && "params" in declaration.init);
  return declaration?.type === "FunctionDeclaration" && declaration.id?.name === left.argument.name;
}

function isConditional(child: AnyNode, parent: AnyNode, outline: Outline): boolean {
  switch (parent.type) {
    case "IfStatement":
    case "ConditionalExpression":
      return child !== parent.test && !(child === parent.consequent && confirmsFunction(parent.test, outline));
    case "LogicalExpression":
    case "AssignmentPattern":
      return child === parent.right;
    case "AssignmentExpression":
      return child === parent.right && /^(&&|\|\||\?\?)=$/.test(parent.operator);
    case "SwitchCase":
    case "CatchClause":
      return true;
    case "BlockStatement":
      return child.start > (outline.firstExits.get(parent) ?? Infinity);
    case "MemberExpression":
      return child === parent.property && isOptional(parent);
    case "CallExpression": {
      const { callee } = parent;
      if (child === callee) return false;
      const method = (callee.type === "MemberExpression" && memberName(callee)) || "";
      const handlesRejection = method === "catch" || (method === "then" && child === parent.arguments[1]);
      return handlesRejection || (isOptional(parent) && !LOOPS.test(method));
    }
    default:
      return false;
  }
}

export function reachOf(node: AnyNode, outline: Outline, sketcher: Sketcher): Reach {
  let reach: Reach = "always";
  for (let at = node, up = outline.parentOf(at); up && !("params" in up); at = up, up = outline.parentOf(at)) {
    if (at.type === "FunctionDeclaration") break;
    if (outline.unreachable.has(at) || isRuledOut(at, up, sketcher)) return "never";
    if (isConditional(at, up, outline)) reach = "sometimes";
  }
  return reach;
}
