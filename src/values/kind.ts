import { getPrototypeOf, isArray, isView, mapGet, objectPrototype, objectTag } from "./intrinsics.ts";

type Kind =
  | "array"
  | "binary"
  | "boxed"
  | "date"
  | "error"
  | "iterator"
  | "map"
  | "object"
  | "promise"
  | "regexp"
  | "set"
  | "weak";

const CLASSES: [{ name: string; prototype: object }, Kind][] = [
  [ArrayBuffer, "binary"],
  [BigInt, "boxed"],
  [Boolean, "boxed"],
  [Date, "date"],
  [Error, "error"],
  [Map, "map"],
  [Number, "boxed"],
  [Promise, "promise"],
  [RegExp, "regexp"],
  [Set, "set"],
  [String, "boxed"],
  [Symbol, "boxed"],
  [WeakMap, "weak"],
  [WeakSet, "weak"],
];

const BY_TAG = new Map(CLASSES.map(([type, kind]) => [`[object ${type.name}]`, kind]));
const BY_PROTOTYPE = new Map(CLASSES.map(([type, kind]) => [type.prototype, kind]))
  .set(getPrototypeOf(getPrototypeOf([].values())), "iterator")
  .set(objectPrototype, "object");

/** A proxy can make a prototype chain endless. */
export const MAX_PROTOTYPES = 100;

/** Which built-in an object is or extends. Any other class is an `object`. */
export function kindOf(value: object): Kind {
  if (isArray(value)) return "array";
  if (isView(value)) return "binary";
  let prototype: object | null = getPrototypeOf(value);
  if (prototype === null) return "object";
  for (let step = 0; prototype !== null && step < MAX_PROTOTYPES; step++) {
    const kind = mapGet(BY_PROTOTYPE, prototype);
    if (kind !== undefined) return kind;
    prototype = getPrototypeOf(prototype);
  }
  // From another realm, such as a `node:vm` context.
  return mapGet(BY_TAG, objectTag(value)) ?? "object";
}
