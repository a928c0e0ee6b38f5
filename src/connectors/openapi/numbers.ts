import { listOf, type Node, partsOf } from "./nodes.ts";

/** A schema, all that it includes, and all its alternatives. */
function branchesOf(root: Node, schemas: readonly unknown[]): Node[] {
  const branches = new Set(schemas.flatMap((schema) => partsOf(root, schema)));
  for (const { anyOf, oneOf } of branches) {
    for (const each of [...listOf(anyOf), ...listOf(oneOf)]) for (const part of partsOf(root, each)) branches.add(part);
  }
  return [...branches];
}

function takesTextOnly(branches: Node[]): boolean {
  const types = branches.flatMap(({ type }) => type);
  return types.includes("string") && !types.includes("number") && !types.includes("integer");
}

/** Whether a schema takes a string, and nothing else that a bare word could spell. */
export function promisesText(root: Node, schema: unknown): boolean {
  const branches = branchesOf(root, [schema]);
  return takesTextOnly(branches) && !branches.flatMap(({ type }) => type).includes("boolean");
}

/** A URL spells 7 and "7" alike, so where a schema takes text and no number, a number is checked as its text. */
export function numbersAsText(root: Node, schema: Node, exact: unknown, plain: unknown): unknown {
  const convert = (branches: Node[], value: unknown, otherwise: unknown): unknown => {
    // A larger number has already lost digits, and would name something else.
    const isExact = typeof value === "bigint" || (typeof value === "number" && Math.abs(value) < 2 ** 53);
    if (!isExact) return otherwise;
    return takesTextOnly(branches) ? String(value) : otherwise;
  };
  const branches = branchesOf(root, [schema]);
  if (!Array.isArray(plain)) return convert(branches, exact, plain);
  const items = branchesOf(
    root,
    branches.map((branch) => branch.items),
  );
  return plain.map((item, at) => convert(items, listOf(exact)[at], item));
}
