/**
 * Built-ins as they were at load. This folder also runs in the sandbox, beside programs that may redefine any global or
 * prototype, so the codec calls no method on a value and uses no iterator (`for…of`, spread).
 */

type Method = (...args: never[]) => unknown;

/** Turns a method into a function that takes its receiver first. */
function unbind<F>(method: Method | undefined): F {
  return Function.prototype.call.bind(method as Method) as F;
}

function getter<T>(prototype: object, key: PropertyKey): (self: object) => T {
  return unbind(Object.getOwnPropertyDescriptor(prototype, key)?.get);
}

export const { create, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys, setPrototypeOf } =
  Object;
export const { isArray } = Array;
export const { isView } = ArrayBuffer;
export const { parse, stringify } = JSON;
export const { apply } = Reflect;
export const { fromCharCode } = String;
export const { min } = Math;
export const objectPrototype: object = Object.prototype;
export const arrayPrototype: object = Array.prototype;
export const textOf: (value: unknown) => string = String;
export const native = { BigInt, DataView, Date, Error, Map, RegExp, Set, Uint8Array };

export const objectTag: (value: object) => string = unbind(Object.prototype.toString);
export const charCodeAt: (text: string, index: number) => number = unbind(String.prototype.charCodeAt);
export const slice: (text: string, start: number, end?: number) => string = unbind(String.prototype.slice);
export const exec: (pattern: RegExp, text: string) => RegExpExecArray | null = unbind(RegExp.prototype.exec);
export const timeOf: (date: object) => number = unbind(Date.prototype.getTime);
export const isoOf: (date: object) => string = unbind(Date.prototype.toISOString);

export const mapGet: <K, V>(map: Map<K, V>, key: K) => V | undefined = unbind(Map.prototype.get);
export const mapSet: <K, V>(map: Map<K, V>, key: K, value: V) => void = unbind(Map.prototype.set);
export const mapSize: (map: object) => number = getter(Map.prototype, "size");
export const mapEntries: (map: object) => object = unbind(Map.prototype.entries);
export const nextEntry: (entries: object) => IteratorResult<[unknown, unknown]> = unbind(new Map().entries().next);
export const setAdd: <T>(set: Set<T>, value: T) => void = unbind(Set.prototype.add);
export const setSize: (set: object) => number = getter(Set.prototype, "size");
export const setValues: (set: object) => object = unbind(Set.prototype.values);
export const nextValue: (values: object) => IteratorResult<unknown> = unbind(new Set().values().next);

export const sourceOf: (pattern: object) => string = getter(RegExp.prototype, "source");

const FLAGS = Object.entries({
  d: "hasIndices",
  g: "global",
  i: "ignoreCase",
  m: "multiline",
  s: "dotAll",
  u: "unicode",
  v: "unicodeSets",
  y: "sticky",
})
  .filter(([, name]) => name in RegExp.prototype)
  .map(([letter, name]) => ({ letter, isSet: getter<boolean>(RegExp.prototype, name) }));

export function flagsOf(pattern: object): string {
  let flags = "";
  for (let index = 0; index < FLAGS.length; index++) {
    const flag = FLAGS[index];
    if (flag?.isSet(pattern)) flags += flag.letter;
  }
  return flags;
}

const typedPrototype: object = getPrototypeOf(Uint8Array.prototype);
export const typedName: (view: object) => string | undefined = getter(typedPrototype, Symbol.toStringTag);
export const typedLength: (view: object) => number = getter(typedPrototype, "length");

function windowOf(prototype: object): (view: object) => Uint8Array {
  const buffer = getter<ArrayBuffer>(prototype, "buffer");
  const offset = getter<number>(prototype, "byteOffset");
  const length = getter<number>(prototype, "byteLength");
  return (view) => new native.Uint8Array(buffer(view), offset(view), length(view));
}
const typedBytes = windowOf(typedPrototype);
const dataViewBytes = windowOf(DataView.prototype);
export const bufferOf: (view: object) => ArrayBuffer = getter(typedPrototype, "buffer");

/** The bytes of a typed array, a `DataView` or an `ArrayBuffer`, not copied. */
export function bytesOf(value: object): Uint8Array {
  if (!isView(value)) return new native.Uint8Array(value as ArrayBuffer);
  return typedName(value) === undefined ? dataViewBytes(value) : typedBytes(value);
}

const UNBOX: ((box: object) => unknown)[] = [Number, String, Boolean, BigInt, Symbol].map((type) =>
  unbind(type.prototype.valueOf),
);

/** The primitive inside `new Number(1)` and its like. */
export function unbox(box: object): unknown {
  for (let index = 0; index < UNBOX.length; index++) {
    try {
      return UNBOX[index]?.(box);
    } catch {
      // Each `valueOf` accepts only its own kind of box.
    }
  }
  return undefined;
}

/** Sets an own property, even one named `__proto__`. */
export function define(target: object, key: string | number, value: unknown, enumerable = true): void {
  const descriptor = { __proto__: null, value, enumerable, writable: true, configurable: true };
  defineProperty(target, key, descriptor);
}
