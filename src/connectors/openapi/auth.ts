import { isHeaderName, isHeaderValue } from "./headers.ts";
import { follow, listOf, type Node, nodeOf, own } from "./nodes.ts";
import type { Login, OpenApiAuth, PlacedKey } from "./options.ts";

export function basic(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

function authorization(secret: string | Login, scheme = "Bearer"): PlacedKey {
  const value = typeof secret === "string" ? `${scheme} ${secret.trim()}` : basic(secret.username, secret.password);
  return { in: "header", name: "authorization", value };
}

/** Where an `apiKey` scheme puts its key. */
function slotOf(scheme: Node): Omit<PlacedKey, "value"> | undefined {
  const place = scheme.in;
  if (scheme.type !== "apiKey" || typeof scheme.name !== "string") return undefined;
  return place === "header" || place === "query" || place === "cookie" ? { in: place, name: scheme.name } : undefined;
}

function satisfy(scheme: Node, named: string | Login | undefined, auth: OpenApiAuth): PlacedKey | undefined {
  const slot = slotOf(scheme);
  if (slot) {
    const key = named ?? auth.apiKey;
    if (typeof key === "string") return { ...slot, value: key.trim() };
    return key !== undefined && "value" in key ? key : undefined;
  }
  const word = scheme.type === "http" ? String(scheme.scheme) : scheme.type === "basic" ? "basic" : "bearer";
  const general = { basic: auth.basic, bearer: auth.bearer }[word.toLowerCase()];
  const secret = named ?? general;
  return secret === undefined
    ? undefined
    : authorization(
        secret,
        word.replace(/^./, (first) => first.toUpperCase()),
      );
}

/** The credentials that need no document to place them. */
export function selfPlaced({ bearer, basic: login, apiKey }: OpenApiAuth = {}): PlacedKey[] {
  const secret = bearer ?? login;
  return [...(secret === undefined ? [] : [authorization(secret)]), ...(typeof apiKey === "object" ? [apiKey] : [])];
}

export interface Security {
  /** Every place where a key may go, whether or not one is configured. */
  slots: Omit<PlacedKey, "value">[];
  keysFor(operation: Node): PlacedKey[];
}

/** Matches the configured credentials with a document's schemes. Throws if one has nowhere to go. */
export function securityOf(root: Node, auth: OpenApiAuth = {}): Security {
  const declared = Object.entries(nodeOf(root.securityDefinitions ?? nodeOf(root.components).securitySchemes));
  const schemes = new Map(declared.map(([name, scheme]) => [name, follow(root, scheme)]));
  const keys = new Map([...schemes].map(([name, scheme]) => [name, satisfy(scheme, own(auth.schemes, name), auth)]));
  const named = Object.keys(auth.schemes ?? {}).map((name) => {
    const key = keys.get(name);
    if (key) return key;
    throw new Error(
      `auth.schemes.${name} fits no security scheme; there are: ${[...keys.keys()].join(", ") || "none"}`,
    );
  });
  const slots = [...schemes.values()].flatMap((scheme) => slotOf(scheme) ?? []);
  const fallback = selfPlaced(auth);
  if (typeof auth.apiKey === "string") {
    const [slot] = slots;
    if (!slot)
      throw new Error('the document does not say where an API key goes; write it as { "in", "name", "value" }');
    fallback.push({ ...slot, value: auth.apiKey.trim() });
  }
  fallback.push(...named);
  for (const key of [...fallback, ...keys.values()]) {
    if (key && key.in !== "query" && !(isHeaderName(key.name) && isHeaderValue(key.value))) {
      throw new Error(`the credential for the ${key.in} ${key.name} is not one line of ASCII text`);
    }
  }
  return {
    slots: [...slots, ...fallback],
    keysFor(operation) {
      const required = operation.security ?? root.security;
      if (Array.isArray(operation.security) && operation.security.length === 0) return [];
      const ways = listOf(required).map((way) => Object.keys(nodeOf(way)).map((name) => keys.get(name)));
      // Many documents understate what their service takes, so with no match all that was configured is sent.
      return ways.find((way): way is PlacedKey[] => way.length > 0 && way.every(Boolean)) ?? fallback;
    },
  };
}
