import { isRecord } from "../../values/is-record.ts";
import type { JsonSchema } from "../connector.ts";
import { entriesOf, follow, isSimple, type Keywords, NESTING, NESTING_BY_NAME, segmentsOf } from "./keywords.ts";
import type { SchemaDocument } from "./reader.ts";

const ROOT = "https://schema.invalid/root";
const MAX_URI = 2000;
const DATA = new Set(["const", "default", "enum", "example", "examples"]);
const BY_NAME = new Set([...NESTING_BY_NAME, "$defs", "definitions", "dependencies", "dependentSchemas", "schemas"]);

/** An absolute address, and its fragment. */
function locate(reference: string, base: string): [string, string] {
  const hash = reference.indexOf("#");
  const [path, fragment] = hash < 0 ? [reference, ""] : [reference.slice(0, hash), reference.slice(hash + 1)];
  if (path === "") return [base, fragment];
  return [(URL.canParse(path, base) ? new URL(path, base).href : path).slice(0, MAX_URI), fragment];
}

/** One self-contained schema, such as a tool's input. What it uses more than once gets a name. */
export class OwnDocument implements SchemaDocument {
  readonly refStandsAlone: boolean;
  /** In an order that depends on the schema alone. */
  readonly names: Map<Keywords, string> = new Map();
  readonly #root: JsonSchema;
  readonly #plainIds: boolean;
  readonly #bases = new Map<object, string>();
  readonly #addresses = new Map<string, Keywords>();
  readonly #targets = new Map<Keywords, unknown>();

  /** `name` is given the nearest key or reference, or nothing for the root. */
  constructor(root: JsonSchema, name: (hint: string | undefined) => string) {
    const dialect = isRecord(root) && typeof root.$schema === "string" ? root.$schema : "";
    this.#root = root;
    this.#plainIds = dialect === "" || /draft-0[34]/.test(dialect);
    this.refStandsAlone = /draft-0[3-7]/.test(dialect);
    for (const [schema, hint] of this.#repeated()) this.names.set(schema, name(schema === root ? undefined : hint));
  }

  nameOf(schema: Keywords): string | undefined {
    return this.names.get(schema);
  }

  resolve(holder: Keywords): unknown {
    if (typeof holder.$ref !== "string") return undefined;
    if (this.#targets.has(holder)) return this.#targets.get(holder);
    if (this.#bases.size === 0) this.#index();
    const [address, fragment] = locate(holder.$ref, this.#bases.get(holder) ?? ROOT);
    const target =
      fragment === "" || fragment.startsWith("/")
        ? follow(this.#addresses.get(address), segmentsOf(fragment))
        : this.#addresses.get(`${address}#${fragment}`);
    this.#targets.set(holder, target);
    return target;
  }

  /** Records the addresses that a schema gives itself, and returns the base of the references within it. */
  #register(schema: Keywords, outer: string): string {
    const ignored = this.refStandsAlone && "$ref" in schema && schema !== this.#root;
    const id = ignored ? undefined : (schema.$id ?? (this.#plainIds ? schema.id : undefined));
    const [base, fragment] = typeof id === "string" ? locate(id, outer) : [outer, ""];
    if (!this.#addresses.has(base)) this.#addresses.set(base, schema);
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === "string" && anchor !== "") this.#addresses.set(`${base}#${anchor}`, schema);
    }
    return base;
  }

  #index(): void {
    const queue: [unknown, string][] = [[this.#root, ROOT]];
    for (const [value, outer] of queue) {
      if (typeof value !== "object" || value === null || this.#bases.has(value)) continue;
      const base = isRecord(value) ? this.#register(value, outer) : outer;
      this.#bases.set(value, base);
      for (const [keyword, inner] of Object.entries(value)) {
        if (BY_NAME.has(keyword)) for (const [, schema] of entriesOf(inner)) queue.push([schema, base]);
        else if (!DATA.has(keyword)) queue.push([inner, base]);
      }
    }
  }

  /** Goes by identity, so it also finds the cycles and repeats of a schema that was built in code. */
  #repeated(): Map<Keywords, string> {
    const hints = new Map<Keywords, string>();
    const repeated = new Map<Keywords, string>();
    const queue: [unknown, string][] = [[this.#root, "Item"]];
    for (const [schema, hint] of queue) {
      if (!isRecord(schema) || isSimple(schema)) continue;
      const first = hints.get(schema);
      if (first !== undefined) {
        repeated.set(schema, typeof schema.title === "string" ? schema.title : first);
        continue;
      }
      hints.set(schema, hint);
      if (typeof schema.$ref === "string")
        queue.push([this.resolve(schema), segmentsOf(`/${schema.$ref}`).at(-1) ?? hint]);
      for (const keyword of NESTING) for (const inner of [schema[keyword] ?? []].flat()) queue.push([inner, hint]);
      for (const keyword of NESTING_BY_NAME)
        for (const [key, inner] of entriesOf(schema[keyword])) queue.push([inner, key]);
    }
    return repeated;
  }
}
