import { tokenOfKey } from "../../values/pointer.ts";
import { isNode, type Node, target, unescaped } from "./nodes.ts";
import { MAX_DEPTH } from "./parse-document.ts";

/** Where the root document holds the others. */
const FILES = "x-files";
const MAX_FILES = 10_000;
/** The keys of these are names that the author chose, and no keywords. */
const MAPS = new Set([
  ...["$defs", "definitions", "headers", "parameters", "pathItems", "patternProperties", "properties"],
  ...["requestBodies", "responses", "schemas", "securitySchemes"],
]);
/** Data and prose: a `$ref` in them is nothing that a call depends on. */
const UNREAD = new Set([
  ...["callbacks", "const", "default", "description", "enum", "example", "examples", "info", "links", "tags"],
  "webhooks",
]);

interface Reference {
  ref: string;
  /** The pointer of the nearest schema around it that has an `$id`. */
  scope: string | undefined;
}

interface Found {
  references: Map<Node, Reference>;
  /** The pointer of each `$id`, and of each `$anchor` as `#name`. */
  named: Map<string, string>;
}

function scan(document: unknown, prefix: string): Found {
  const found: Found = { references: new Map(), named: new Map() };
  const steps: string[] = [];
  const here = (): string => [prefix, ...steps.map((step) => tokenOfKey(step).replaceAll("%", "%25"))].join("/");

  function visit(node: Node, isMap: boolean, outer: string | undefined): void {
    if (steps.length > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    const { $id, $anchor, $ref } = node;
    const scope = typeof $id === "string" ? here() : outer;
    if (typeof $id === "string") found.named.set($id, here());
    if (typeof $anchor === "string") found.named.set(`#${$anchor}`, here());
    if (typeof $ref === "string" && (prefix !== "#" || scope !== undefined || !$ref.startsWith("#/"))) {
      found.references.set(node, { ref: $ref, scope });
    }
    for (const key in node) {
      const child = node[key];
      if (typeof child !== "object" || child === null) continue;
      const unread = !isMap && (UNREAD.has(key) || key.startsWith("x-"));
      // The top of a file of fragments is a map too.
      if (unread && (prefix === "#" || steps.length > 0 || "type" in node)) continue;
      steps.push(key);
      visit(child as Node, !isMap && MAPS.has(key), scope);
      steps.pop();
    }
  }

  if (typeof document === "object" && document !== null) visit(document as Node, false, undefined);
  return found;
}

/** Moves every file that `root` refers to into it, and turns each reference into a local pointer. */
export async function bundle(root: Node, address: URL, read: (address: URL) => Promise<unknown>): Promise<void> {
  const files: Node = Object.create(null);
  const loaded = new Map([[address.href, { address, prefix: "#", ...scan(root, "#") }]]);
  const repeats = new Map<string, number>();

  async function include(other: URL): Promise<Found & { prefix: string }> {
    const known = loaded.get(other.href);
    if (known) return known;
    if (loaded.size >= MAX_FILES) throw new Error(`it refers to more than ${MAX_FILES} files`);
    // The last step of a pointer names its type, so the key is the file's own name.
    const stem = unescaped(other.pathname.replace(/^.*\/|\.\w+$/g, "")).replace(/[^\p{L}\p{N}]+/gu, "_") || "file";
    const count = (repeats.get(stem) ?? 0) + 1;
    repeats.set(stem, count);
    const key = count === 1 ? stem : `${stem}-${count}`;
    files[key] = await read(other);
    root[FILES] = files;
    const prefix = `#/${FILES}/${key}`;
    const file = { address: other, prefix, ...scan(files[key], prefix) };
    loaded.set(other.href, file);
    return file;
  }

  for (const file of loaded.values()) {
    for (const [node, { ref, scope }] of file.references) {
      const [location = "", fragment = ""] = ref.split("#");
      const scoped = location === "" ? scope : file.named.get(location);
      if (scoped !== undefined && /^(\/|$)/.test(fragment) && isNode(target(root, scoped + fragment))) {
        node.$ref = scoped + fragment;
        continue;
      }
      if (!URL.canParse(location, file.address.href)) throw new Error(`the reference ${ref} is no address`);
      const home = location === "" ? file : await include(new URL(location, file.address));
      node.$ref = home.named.get(`#${fragment}`) ?? home.prefix + fragment.replace(/^(?=[^/])/, "/");
    }
  }
}
