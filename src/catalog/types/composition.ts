import { isRecord } from "../../values/is-record.ts";
import { type Keywords, listOf } from "./keywords.ts";

/** TypeScript multiplies out an intersection of unions, and gives up at 100,000 members. */
const MAX_PRODUCT = 2000;
const MAX_DEPTH = 48;

/** The other schemas that apply to the same value as a schema does. */
interface Parts {
  /** Whether its `$ref` counts. */
  ref: boolean;
  /** The value matches at least one schema of each group. */
  groups: readonly (readonly unknown[])[];
  /** About how many union members its type has when multiplied out. */
  width: number;
}

interface References {
  /** What a `$ref` points to, and the composition of the document where that is. */
  target(holder: Keywords): { schema: unknown; composition: Composition } | undefined;
}

const NONE: Parts = { ref: false, groups: [], width: 1 };

function ownWidth(schema: Keywords): number {
  const untyped = schema.type === undefined && ("properties" in schema || "required" in schema || "items" in schema);
  const nullable = schema.nullable === true || schema["x-nullable"] === true;
  return (listOf(schema.enum).length || listOf(schema.type).length || (untyped ? 2 : 1)) + (nullable ? 1 : 0);
}

/**
 * Picks the parts of each schema that TypeScript can express. It leaves out any that would make an alias circular or an
 * intersection too large. Leaving a part out only ever widens a type.
 */
export class Composition {
  readonly #references: References;
  readonly #parts = new Map<Keywords, Parts & { height: number }>();
  readonly #active = new Set<Keywords>();
  readonly #parents = new Map<Keywords, { children: Set<unknown>; base: Keywords }>();

  constructor(references: References) {
    this.#references = references;
  }

  partsOf(schema: Keywords): Parts {
    return this.#survey(schema, 0) ?? NONE;
  }

  /** In OpenAPI a parent often lists the children that extend it. A child then extends the parent without that list. */
  #inherited(member: unknown, child: Keywords): unknown {
    const target = isRecord(member) ? this.#references.target(member) : undefined;
    if (target?.composition !== this || !isRecord(target.schema)) return member;
    let parent = this.#parents.get(target.schema);
    if (parent === undefined) {
      const { oneOf, anyOf, ...base } = target.schema;
      const listed = [...listOf(oneOf), ...listOf(anyOf)].filter(isRecord);
      parent = { children: new Set(listed.map((holder) => this.#references.target(holder)?.schema)), base };
      this.#parents.set(target.schema, parent);
    }
    return parent.children.has(child) ? parent.base : member;
  }

  #candidates(schema: Keywords): (readonly unknown[])[] {
    const branches = "if" in schema && "then" in schema && "else" in schema ? [schema.then, schema.else] : [];
    return [
      ...listOf(schema.allOf).map((member) => [this.#inherited(member, schema)]),
      ...[listOf(schema.oneOf), listOf(schema.anyOf), branches].filter((group) => group.length > 0),
    ];
  }

  /** Undefined for a schema that is its own part, or is too far down. */
  #survey(schema: unknown, depth: number): (Parts & { height: number }) | undefined {
    if (!isRecord(schema)) return { ...NONE, height: 0 };
    const known = this.#parts.get(schema);
    if (known !== undefined) return known;
    if (this.#active.has(schema) || depth > MAX_DEPTH) return undefined;
    this.#active.add(schema);
    let width = ownWidth(schema);
    let height = 0;
    const admit = (group: readonly unknown[], composition: Composition): boolean => {
      let sum = 0;
      let tallest = 0;
      for (const member of group) {
        const parts = composition.#survey(member, depth + 1);
        if (parts === undefined || parts.height > MAX_DEPTH) return false;
        sum += parts.width;
        tallest = Math.max(tallest, parts.height);
      }
      if (width > 2 && sum > 1 && width * sum > MAX_PRODUCT) return false;
      width *= sum;
      height = Math.max(height, tallest + 1);
      return true;
    };
    const target = this.#references.target(schema);
    const ref = target !== undefined && admit([target.schema], target.composition);
    const groups = this.#candidates(schema).filter((group) => admit(group, this));
    const parts = { ref, groups, width, height };
    this.#active.delete(schema);
    this.#parts.set(schema, parts);
    return parts;
  }
}
