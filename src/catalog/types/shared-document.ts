import { isRecord } from "../../values/is-record.ts";
import { follow, isSimple, type Keywords, segmentsOf } from "./keywords.ts";
import type { SchemaDocument } from "./reader.ts";
import { pascalCase, TypeNames } from "./type-names.ts";

const COLLECTIONS = [["components", "schemas"], ["definitions"], ["$defs"]];
const FILLER = /^(components|schemas?|definitions|properties|content|paths|application\/json)$/;

const EMPTY_PATH = 0x811c9dc5;

/** The 32-bit FNV-1a hash of a path, from that of its parent. */
function hashOf(parent: number, segment: string): number {
  let hash = Math.imul(parent ^ 0x2f, 0x01000193);
  for (let index = 0; index < segment.length; index++) hash = Math.imul(hash ^ segment.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

function nameFromPath(path: readonly string[]): string {
  const words = path.filter((segment) => !FILLER.test(segment)).slice(-2);
  return pascalCase(words.join(" ")) + path.reduce(hashOf, EMPTY_PATH).toString(16).padStart(8, "0");
}

interface Place {
  value: object;
  hash: number;
  key: string;
  parent?: Place;
}

/** The path within `root` that has this hash. */
function findPath(root: object, hash: number): string[] | undefined {
  const seen = new Set<object>([root]);
  const stack: Place[] = [{ value: root, hash: EMPTY_PATH, key: "" }];
  for (let parent = stack.pop(); parent !== undefined; parent = stack.pop()) {
    for (const [key, value] of Object.entries(parent.value)) {
      if (typeof value !== "object" || value === null) continue;
      const place: Place = { value, hash: hashOf(parent.hash, key), key, parent };
      if (place.hash === hash) {
        const path: string[] = [];
        for (let step = place; step.parent !== undefined; step = step.parent) path.push(step.key);
        return path.reverse();
      }
      if (!seen.has(value)) stack.push(place);
      seen.add(value);
    }
  }
  return undefined;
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

  constructor(root: object) {
    this.#root = root;
    for (const path of COLLECTIONS) {
      const collection = follow(root, path);
      const keys = isRecord(collection) ? Object.keys(collection).sort() : [];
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
    // The name of a schema outside the collections ends in the hash of its path.
    const hash = this.#pathByName.has(name) ? undefined : /[\da-f]{8}$/.exec(name)?.[0];
    const found = hash === undefined ? undefined : findPath(this.#root, Number.parseInt(hash, 16));
    if (found !== undefined) this.#name(found);
    const path = this.#pathByName.get(name);
    return path && this.#open(path);
  }

  #name(path: readonly string[], wanted?: string): string {
    const key = JSON.stringify(path);
    let name = this.#nameByPath.get(key);
    if (name === undefined) {
      name = this.#claimed.claim(wanted ?? nameFromPath(path));
      this.#nameByPath.set(key, name);
      this.#pathByName.set(name, path);
    }
    return name;
  }

  #open(path: readonly string[]): unknown {
    const schema = follow(this.#root, path);
    if (isRecord(schema) && !this.#nameBySchema.has(schema)) this.#nameBySchema.set(schema, this.#name(path));
    return schema;
  }
}
