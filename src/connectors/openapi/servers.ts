import { createHash } from "node:crypto";
import type { Document } from "./load-document.ts";
import { listOf, type Node, nodeOf, own, textOf } from "./nodes.ts";
import type { OpenApiOptions } from "./options.ts";
import type { Route } from "./routes.ts";

export function httpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url?.protocol === "http:" || url?.protocol === "https:" ? url : undefined;
}

function swaggerServer({ root, address }: Document, operation: Node): Node {
  const schemes = listOf(operation.schemes ?? root.schemes);
  const stated = ["https", "http"].find((scheme) => schemes.includes(scheme));
  const host = textOf(root.host);
  const path = (textOf(root.basePath) ?? "").replace(/^\/*/, "/");
  return { url: host ? `${stated ?? address?.protocol.slice(0, -1) ?? "https"}://${host}${path}` : path };
}

/** The address of a server, or why there is none. */
function resolveServer(server: Node, { address }: Document, given: Record<string, string> | undefined): URL | string {
  let fault: string | undefined;
  const text = (textOf(server.url) ?? "/").replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const variable = nodeOf(own(nodeOf(server.variables), name));
    const chosen = own(given, name);
    const allowed = listOf(variable.enum).map(String);
    if (chosen !== undefined && allowed.length > 0 && !allowed.includes(chosen)) {
      fault = `serverVariables.${name} must be one of ${allowed.join(", ")}`;
    }
    if ((chosen ?? variable.default) === undefined) fault = `its server needs a value for serverVariables.${name}`;
    return String(chosen ?? variable.default);
  });
  return fault ?? httpUrl(text, address) ?? 'the document names no http or https server, so it needs a "baseUrl"';
}

/** Gives where an operation is served, or why that is not known. */
export function serverFinder(document: Document, options: OpenApiOptions): (route: Route) => URL | string {
  const base = options.baseUrl === undefined ? undefined : httpUrl(options.baseUrl);
  const found = new Map<unknown, URL | string>();
  return ({ node, pathItem }) => {
    if (base) return base;
    const listed = listOf(node.servers)[0] ?? listOf(pathItem.servers)[0] ?? listOf(document.root.servers)[0];
    const key = document.swagger ? node.schemes : listed;
    const server =
      found.get(key) ??
      resolveServer(
        document.swagger ? swaggerServer(document, node) : nodeOf(listed),
        document,
        options.serverVariables,
      );
    found.set(key, server);
    return server;
  };
}

/** A path or a query may hold a token, so only their hash is shown. */
export function endpointOf(servers: Iterable<URL | string>): string | undefined {
  const shown = [...servers].flatMap((server) => {
    if (typeof server === "string") return [];
    const rest = server.pathname.replace(/\/$/, "") + server.search;
    return server.origin + (rest && `#${createHash("sha256").update(rest).digest("hex").slice(0, 12)}`);
  });
  return [...new Set(shown)].sort().join(" ") || undefined;
}
