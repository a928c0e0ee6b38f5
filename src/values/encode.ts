import { toBase64, utf8Length } from "./bytes.ts";
import type { Encoded } from "./encoded.ts";
import { DEFAULT_MAX_BYTES, MARK, MAX_DEPTH } from "./format.ts";
import {
  apply,
  arrayPrototype,
  bytesOf,
  create,
  flagsOf,
  getPrototypeOf,
  isArray,
  isView,
  keys,
  mapEntries,
  mapGet,
  mapSet,
  native,
  nextEntry,
  nextValue,
  objectPrototype,
  setPrototypeOf,
  setValues,
  sourceOf,
  stringify,
  textOf,
  timeOf,
  typedLength,
  typedName,
  unbox,
} from "./intrinsics.ts";
import { kindOf } from "./kind.ts";
import { cycleIn, notData, type Trail, tooDeep, tooLarge, unreadable } from "./refusals.ts";
import { flatJson, isSmallJson } from "./small.ts";

type Fields = Record<string, unknown>;

/** Parts of this size are remembered, so that a shared reference is counted again without being walked again. */
const REMEMBER_FROM = 512;

/** Copies inherit nothing, so no `toJSON` or setter (`__proto__` is one) on a prototype can reach them. */
const NOTHING: object = create(null);

function list<T>(...items: T[]): T[] {
  return setPrototypeOf(items, null);
}

/**
 * The value as one line of text. A `Buffer` becomes a `Uint8Array`, a hole in an array `undefined`, and a shared
 * reference a copy. Throws `unencodable`, or `too_large` if the text would take more than `maxBytes` in UTF-8.
 */
export function encode(value: unknown, maxBytes: number = DEFAULT_MAX_BYTES): Encoded {
  const flat = flatJson(value);
  if (flat !== undefined && flat.length * 3 <= maxBytes) return flat;
  let prepared: Partial<Prepared> = isSmallJson(value) ? { tree: value } : prepare(value, maxBytes, false);
  // Keys are escaped only in tagged text, and only a whole walk shows whether the text will be tagged.
  if (prepared.tagged && prepared.markedKeys) prepared = prepare(value, maxBytes, true);
  const json = stringifyWithin(prepared.tree, maxBytes);
  const text = prepared.tagged || prepared.escaped ? MARK + json : json;
  if (text.length > maxBytes || (text.length * 3 > maxBytes && utf8Length(text) > maxBytes)) throw tooLarge(maxBytes);
  return text;
}

function stringifyWithin(tree: unknown, maxBytes: number): string {
  try {
    return stringify(tree);
  } catch (thrown) {
    // Escapes can take the text past the longest string that the engine has.
    if (thrown instanceof native.Error && thrown.message === "Invalid string length") throw tooLarge(maxBytes);
    throw unreadable(thrown, { parents: [], steps: [] }, 0);
  }
}

interface Prepared {
  /** What `JSON.stringify` can take. Parts that were plain JSON already are not copied. */
  tree: unknown;
  tagged: boolean;
  markedKeys: boolean;
  escaped: boolean;
}

function prepare(root: unknown, maxBytes: number, escaped: boolean): Prepared {
  const trail: Trail = { parents: list(), steps: list() };
  const { parents, steps } = trail;
  const copyAll = "toJSON" in arrayPrototype || "toJSON" in objectPrototype;
  let remembered: Map<object, { tree: unknown; size: number; depth: number }> | undefined;
  /** Never more than the size of the text so far. */
  let size = 0;
  let tagged = false;
  let markedKeys = false;
  /** How much of the trail is current, for the path of an error that a getter throws. */
  let reached = 0;

  function tag(name: string, payload?: unknown): Fields {
    tagged = true;
    size += name.length + 8;
    const fields: Fields = create(NOTHING);
    fields[MARK] = name;
    fields.v = payload;
    return fields;
  }

  function textTag(name: string, text: string): Fields {
    size += text.length;
    return tag(name, text);
  }

  function pairTag(name: string, first: string, second: string): Fields {
    size += first.length + second.length;
    return tag(name, list(first, second));
  }

  function visit(value: unknown, depth: number): unknown {
    if (size > maxBytes) throw cycleIn(trail, depth) ?? tooLarge(maxBytes);
    if (typeof value !== "object" || value === null) return primitive(value, depth);
    const known = remembered === undefined ? undefined : mapGet(remembered, value);
    if (known !== undefined && depth <= known.depth) {
      size += known.size;
      return known.tree;
    }
    parents[depth] = value;
    // A walk that is caught in a cycle soon meets the object at half its depth, so one comparison is enough.
    if (depth > 0 && parents[depth >> 1] === value) throw cycleIn(trail, depth + 1);
    const before = size;
    const prototype = getPrototypeOf(value);
    let tree: unknown;
    reached = depth;
    if (copyAll || typeof (value as Fields).toJSON === "function") tree = instance(value, depth, true);
    else if (prototype === objectPrototype && !isArray(value)) tree = record(value as Fields, depth, false);
    else if (prototype === arrayPrototype && isArray(value)) tree = array(value, depth, false);
    else tree = instance(value, depth, true);
    if (size - before >= REMEMBER_FROM) {
      remembered ??= new native.Map();
      mapSet(remembered, value, { tree, size: size - before, depth });
    }
    return tree;
  }

  function primitive(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case "string":
        size += value.length + 2;
        return value;
      case "number":
        if (value - value !== 0) return textTag("number", textOf(value));
        if (value === 0 && 1 / value < 0) return textTag("number", "-0");
        size += 1;
        return value;
      case "bigint":
        return textTag("bigint", textOf(value));
      case "undefined":
        return tag("undefined");
      case "function":
        throw notData("function", trail, depth);
      case "symbol":
        throw notData("symbol", trail, depth);
      default:
        size += 4;
        return value;
    }
  }

  function enter(depth: number): void {
    if (depth >= MAX_DEPTH) throw cycleIn(trail, depth + 1) ?? tooDeep(trail, depth);
    size += 1;
  }

  // In the two loops below, the commonest values are counted in place: the sandbox pays dearly for each call.

  function array(items: unknown[], depth: number, mustCopy: boolean): unknown[] {
    const length = items.length;
    size += length;
    enter(depth);
    if (size > maxBytes) throw cycleIn(trail, depth + 1) ?? tooLarge(maxBytes);
    let copy = mustCopy ? list<unknown>() : undefined;
    for (let index = 0; index < length; index++) {
      const item = items[index];
      let tree = item;
      if (typeof item === "string") size += item.length + 2;
      else if (typeof item === "number" && item - item === 0 && item !== 0) size += 1;
      else {
        steps[depth] = index;
        tree = visit(item, depth + 1);
        reached = depth;
        if (tree !== item && copy === undefined) {
          copy = list();
          for (let earlier = 0; earlier < index; earlier++) copy[earlier] = items[earlier];
        }
      }
      if (copy !== undefined) copy[index] = tree;
    }
    return copy ?? items;
  }

  function record(fields: Fields, depth: number, mustCopy: boolean): Fields {
    enter(depth);
    const names = keys(fields);
    let copy: Fields | undefined = mustCopy || escaped ? create(NOTHING) : undefined;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      const item = fields[name];
      let tree = item;
      if (typeof item === "string") size += name.length + item.length + 6;
      else if (typeof item === "boolean" || (typeof item === "number" && item - item === 0 && item !== 0)) {
        size += name.length + 5;
      } else {
        size += name.length + 4;
        steps[depth] = name;
        tree = visit(item, depth + 1);
        reached = depth;
        if (tree !== item && copy === undefined) {
          copy = create(NOTHING) as Fields;
          for (let earlier = 0; earlier < index; earlier++) {
            copy[names[earlier] as string] = fields[names[earlier] as string];
          }
        }
      }
      // The comparison spares most keys the indexing, which allocates in QuickJS.
      if (name >= MARK && name[0] === MARK) markedKeys = true;
      if (copy !== undefined) copy[escaped && name[0] === MARK ? MARK + name : name] = tree;
    }
    return copy ?? fields;
  }

  function collection(value: object, kind: "map" | "set", depth: number): Fields {
    enter(depth);
    const items = list<unknown>();
    const iterator = kind === "map" ? mapEntries(value) : setValues(value);
    for (let index = 0; ; index++) {
      const next = kind === "map" ? nextEntry(iterator) : nextValue(iterator);
      if (next.done) return tag(kind, items);
      steps[depth] = index;
      size += 1;
      if (kind === "set") items[index] = visit(next.value, depth + 1);
      else {
        const entry = next.value as [unknown, unknown];
        items[2 * index] = visit(entry[0], depth + 1);
        if (typeof entry[0] === "string") steps[depth] = entry[0];
        items[2 * index + 1] = visit(entry[1], depth + 1);
      }
    }
  }

  function binary(value: object): Fields {
    const bytes = bytesOf(value);
    if (size + (typedLength(bytes) / 3) * 4 > maxBytes) throw tooLarge(maxBytes);
    return textTag(isView(value) ? (typedName(value) ?? "DataView") : "ArrayBuffer", toBase64(bytes));
  }

  function instance(value: object, depth: number, useToJson: boolean): unknown {
    const kind = kindOf(value);
    switch (kind) {
      case "binary":
        return binary(value);
      case "date":
        // JSON writes the NaN of an invalid date as null.
        return tag("date", timeOf(value));
      case "map":
      case "set":
        return collection(value, kind, depth);
      case "error":
        return pairTag("error", textOf((value as Error).name), textOf((value as Error).message));
      case "regexp":
        return pairTag("regexp", sourceOf(value), flagsOf(value));
      case "boxed":
        return primitive(unbox(value), depth);
      case "promise":
      case "iterator":
      case "weak":
        throw notData(kind, trail, depth);
    }
    const toJson = useToJson ? toJsonOf(value) : undefined;
    if (toJson === undefined) return isArray(value) ? array(value, depth, true) : record(value as Fields, depth, true);
    const stated: unknown = apply(toJson, value, []);
    return typeof stated === "object" && stated !== null ? instance(stated, depth, false) : primitive(stated, depth);
  }

  try {
    const tree = visit(root, 0);
    if (size > maxBytes) throw tooLarge(maxBytes);
    return { tree, tagged, markedKeys, escaped };
  } catch (thrown) {
    throw unreadable(thrown, trail, reached);
  }
}

/** An object's `toJSON`, unless a program has put it on every object or every array. */
function toJsonOf(value: object): (() => unknown) | undefined {
  const method = (value as Fields).toJSON;
  if (typeof method !== "function") return undefined;
  if (method === (objectPrototype as Fields).toJSON || method === (arrayPrototype as Fields).toJSON) return undefined;
  return method as () => unknown;
}
