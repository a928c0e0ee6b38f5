import { messageOf, PawlError } from "../errors.ts";
import { fromBase64 } from "./bytes.ts";
import type { Encoded } from "./encoded.ts";
import { MARK, MAX_DEPTH } from "./format.ts";
import {
  bufferOf,
  define,
  exec,
  hasOwn,
  isArray,
  keys,
  mapGet,
  mapSet,
  native,
  parse,
  setAdd,
  slice,
} from "./intrinsics.ts";
import { isEngineFailure } from "./refusals.ts";

type Fields = Record<string, unknown>;

const INTEGER = /^-?\d+$/;

const NUMBERS = new Map<unknown, number>([
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
  ["-0", -0],
]);

const ERRORS = new Map<string, new (message: string) => Error>(
  [Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map((type) => [type.name, type]),
);

const VIEWS = new Map<unknown, (new (buffer: ArrayBuffer) => object) | undefined>(
  ["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "BigInt64", "BigUint64"]
    .concat("Float16", "Float32", "Float64")
    .map((element) => `${element}Array`)
    .concat("DataView")
    .map((name) => [name, Reflect.get(globalThis, name)]),
);

/** A fresh copy of the value that `encode` was given. Throws `undecodable`. */
export function decode(text: Encoded): unknown {
  try {
    return text[0] === MARK ? revive(parse(slice(text, 1)), 0) : parse(text);
  } catch (thrown) {
    if (isEngineFailure(thrown)) throw thrown;
    // The parser's own message quotes the text, which may hold a secret.
    const reason = (thrown as Error).name === "SyntaxError" ? "it is not well formed" : messageOf(thrown);
    throw new PawlError("undecodable", `The text is not an encoded value: ${reason}`, {
      hint: "It was damaged, or written by a newer version of Pawl.",
    });
  }
}

/** Works in place. The parser made every key an own property, so no assignment here can reach a prototype. */
function revive(node: unknown, depth: number): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (depth > MAX_DEPTH) throw new native.Error(`it is nested more than ${MAX_DEPTH} levels deep`);
  if (isArray(node)) {
    for (let index = 0; index < node.length; index++) {
      if (typeof node[index] === "object") node[index] = revive(node[index], depth + 1);
    }
    return node;
  }
  const fields = node as Fields;
  if (hasOwn(fields, MARK)) return untag(fields[MARK], hasOwn(fields, "v") ? fields.v : undefined, depth);
  const names = keys(fields);
  let escaped = false;
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    if (name[0] === MARK) escaped = true;
    if (typeof fields[name] === "object") fields[name] = revive(fields[name], depth + 1);
  }
  return escaped ? withoutEscapes(fields, names) : fields;
}

function withoutEscapes(fields: Fields, names: string[]): Fields {
  const copy: Fields = {};
  for (let index = 0; index < names.length; index++) {
    const name = names[index] as string;
    if (name[0] === MARK && name[1] !== MARK) throw new native.Error("a key is not escaped");
    define(copy, name[0] === MARK ? slice(name, 1) : name, fields[name]);
  }
  return copy;
}

function untag(tag: unknown, payload: unknown, depth: number): unknown {
  if (tag === "undefined") return undefined;
  if (tag === "date" && (payload === null || typeof payload === "number")) return new native.Date(payload ?? 0 / 0);
  if (typeof payload === "string") {
    if (tag === "number" && mapGet(NUMBERS, payload) !== undefined) return mapGet(NUMBERS, payload);
    if (tag === "bigint" && exec(INTEGER, payload) !== null) return native.BigInt(payload);
    if (tag === "ArrayBuffer") return bufferOf(fromBase64(payload));
    const View = mapGet(VIEWS, tag);
    if (View !== undefined) return new View(bufferOf(fromBase64(payload)));
  } else if (isArray(payload)) {
    if (tag === "set") {
      const set = new native.Set();
      for (let index = 0; index < payload.length; index++) setAdd(set, revive(payload[index], depth + 1));
      return set;
    }
    if (tag === "map" && payload.length % 2 === 0) {
      const map = new native.Map();
      for (let index = 0; index < payload.length; index += 2) {
        mapSet(map, revive(payload[index], depth + 1), revive(payload[index + 1], depth + 1));
      }
      return map;
    }
    if (payload.length === 2 && typeof payload[0] === "string" && typeof payload[1] === "string") {
      if (tag === "regexp") return new native.RegExp(payload[0], payload[1]);
      if (tag === "error") return errorOf(payload[0], payload[1]);
    }
  }
  throw new native.Error("it has a tag that is unknown or has the wrong contents");
}

function errorOf(name: string, message: string): Error {
  const Standard = mapGet(ERRORS, name);
  const error = new (Standard ?? native.Error)(message);
  if (Standard === undefined) define(error, "name", name, false);
  // The engine's own stack would tell where the value was decoded, which differs between passes.
  define(error, "stack", `${name}: ${message}`, false);
  return error;
}
