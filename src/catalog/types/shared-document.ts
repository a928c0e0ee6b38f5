import { follow, isKeywords, isSimple, type Keywords, segmentsOf } from "./keywords.ts";
import type { SchemaDocument } from "./reader.ts";
import { pascalCase, TypeNames } from "./type-names.ts";

const COLLECTIONS = [["components", "schemas"], ["definitions"], ["$defs"]];
const FILLER = /^(components|schemas?|definitions|properties|content|paths|application\/json)$/;

/** 32-bit FNV-1a. */
function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** The schemas that a connector's tools have in common. A name depends on where its schema is, not on who uses it. */
export class SharedDocument implements SchemaDocument {
  readonly refStandsAlone = false;
  readonly #root: object;
  readonly #claimed = new TypeNames();
  readonly #nameByPath = new Map<string, string>();
  readonly #pathByName = new Map<string, readonly string[]>();
  readonly #nameBySchema = new Map<Keywords, string>();
  readonly #targets = new Map<string, unknown>();
  #searched = false;

  constructor(root: object) {
    this.#root = root;
    for (const path of COLLECTIONS) {
      const collection = follow(root, path);
      const keys = isKeywords(collection) ? Object.keys(collection).sort() : [];
      // A key that is a type name already has the first claim to it.
      for (const key of keys) if (pascalCase(key) === key) this.#name([...path, key], key);
      for (const key of keys) this.#name([...path, key], pascalCase(key));
    }
  }

  nameOf(schema: Keywords): string | undefined {
    return isSimple(schema) ? undefined : this.#nameBySchema.get(schema);
  }

  resolve({ $ref }: Keywords): unknown {
    if (typeof $ref !== "string" || !$ref.startsWith("#/")) return undefined;
    if (!this.#targets.has($ref)) this.#targets.set($ref, this.#open(segmentsOf($ref.slice(1))));
    return this.#targets.get($ref);
  }

  schemaNamed(name: string): unknown {
    if (!this.#pathByName.has(name)) this.#resolveAll();
    const path = this.#pathByName.get(name);
    return path && this.#open(path);
  }

  #name(path: readonly string[], wanted?: string): string {
    const key = JSON.stringify(path);
    let name = this.#nameByPath.get(key);
    if (name === undefined) {
      const words = (): string[] => path.filter((segment) => !FILLER.test(segment)).slice(-2);
      name = this.#claimed.claim(wanted ?? pascalCase(`${words().join(" ")} ${hashOf(key)}`));
      this.#nameByPath.set(key, name);
      this.#pathByName.set(name, path);
    }
    return name;
  }

  #open(path: readonly string[]): unknown {
    const schema = follow(this.#root, path);
    if (isKeywords(schema) && !this.#nameBySchema.has(schema)) this.#nameBySchema.set(schema, this.#name(path));
    return schema;
  }

  /** A schema outside the collections is known only through a reference to it. */
  #resolveAll(): void {
    if (this.#searched) return;
    this.#searched = true;
    const seen = new Set<object>([this.#root]);
    for (const value of seen) {
      if (isKeywords(value)) this.resolve(value);
      for (const inner of Object.values(value)) if (typeof inner === "object" && inner !== null) seen.add(inner);
    }
  }
}
