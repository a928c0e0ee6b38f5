import { follow, isNode, type Node, nodeOf, textOf } from "./nodes.ts";

/** Without TRACE, whose answer would hand a program the credentials that it was sent with. */
const METHODS = ["get", "put", "post", "delete", "options", "head", "patch"];

/** An operation as the document has it. */
export interface Route {
  name: string;
  /** In upper case. */
  method: string;
  path: string;
  node: Node;
  pathItem: Node;
}

/** `GET /pets/{id}` is `get_pets_by_id`. */
function spell({ method, path }: Route): string {
  const words = path.replaceAll("{", " by ").match(/[\p{L}\p{N}]+/gu) ?? ["root"];
  return [method.toLowerCase(), ...words].join("_");
}

/** An id that several operations claim goes to none of them, so that a new order cannot give it another meaning. */
function name(routes: readonly Route[]): void {
  const claims = new Map<string, number>();
  for (const route of routes) claims.set(route.name, (claims.get(route.name) ?? 0) + 1);
  const unnamed = routes.filter((route) => route.name === "" || claims.get(route.name) !== 1);
  for (const route of unnamed.sort((a, b) => (a.path + a.method < b.path + b.method ? -1 : 1))) {
    const stem = route.name === "" ? spell(route) : `${route.name}_${spell(route)}`;
    let count = claims.get(stem) ?? 1;
    route.name = stem;
    while (claims.has(route.name)) route.name = `${stem}_${++count}`;
    claims.set(route.name, 1).set(stem, count);
  }
}

/** Every operation, each with a name of its own. Nothing inside one is read yet. */
export function routesOf(root: Node): Route[] {
  const routes: Route[] = [];
  for (const [path, item] of Object.entries(nodeOf(root.paths))) {
    if (path.startsWith("x-")) continue;
    const pathItem = follow(root, item);
    for (const method of METHODS) {
      const operation = pathItem[method] ?? pathItem[method.toUpperCase()];
      if (!isNode(operation)) continue;
      const node = follow(root, operation);
      const id = typeof node.operationId === "number" ? String(node.operationId) : textOf(node.operationId);
      routes.push({ name: id ?? "", method: method.toUpperCase(), path, node, pathItem });
    }
  }
  name(routes);
  return routes;
}

export function describeRoute({ method, path, node, pathItem }: Route): string {
  const prose = [textOf(node.summary), textOf(node.description)];
  const [summary, description] = prose.some(Boolean) ? prose : [textOf(pathItem.summary), textOf(pathItem.description)];
  const lead = summary !== undefined && description?.startsWith(summary) ? undefined : summary;
  const request = `${method} ${path}${node.deprecated === true ? " (deprecated)" : ""}`;
  // The request comes early, where a shortened description still has it.
  return (lead ? [lead, request, description] : [description, request]).filter(Boolean).join("\n\n");
}
