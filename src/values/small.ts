import { arrayPrototype, create, getPrototypeOf, isArray, keys, objectPrototype, stringify } from "./intrinsics.ts";

/** Roughly in characters of JSON. It also bounds the depth, and so ends a cycle. */
const ROOM = 4096;
const ROOM_PER_OBJECT = 128;

/**
 * Whether the value is a little plain JSON, as most arguments are. `JSON.stringify` alone encodes that, and in the
 * sandbox, setting up the full walk costs several times as much. False says nothing: the full walk decides.
 */
export function isSmallJson(value: unknown): boolean {
  try {
    return roomAfter(value, ROOM) >= 0;
  } catch {
    return false;
  }
}

function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return room - value.length - 8;
  if (typeof value === "number") return value - value === 0 && (value !== 0 || 1 / value > 0) ? room - 8 : -1;
  if (typeof value === "boolean" || value === null) return room - 8;
  if (typeof value !== "object" || "toJSON" in value) return -1;
  let left = room - ROOM_PER_OBJECT;
  if (isArray(value)) {
    if (getPrototypeOf(value) !== arrayPrototype) return -1;
    for (let index = 0; index < value.length && left >= 0; index++) left = roomAfter(value[index], left);
    return left;
  }
  if (getPrototypeOf(value) !== objectPrototype) return -1;
  const names = keys(value);
  for (let index = 0; index < names.length && left >= 0; index++) {
    const name = names[index] as string;
    left = roomAfter((value as Record<string, unknown>)[name], left - name.length);
  }
  return left;
}

const FLAT_KEYS = 8;
const FLAT_TEXT = 1024;
const KEPT_KEYS = 256;
const KEPT_KEY_LENGTH = 64;
const quotedKeys: Record<string, string | undefined> = create(null);
let keptKeys = 0;

/**
 * The JSON of a plain object with a few short scalars, which is the commonest value of all, or else undefined. In the
 * sandbox this takes half as long as a check and `JSON.stringify`.
 */
export function flatJson(value: unknown): string | undefined {
  try {
    if (typeof value !== "object" || value === null || getPrototypeOf(value) !== objectPrototype) return undefined;
    const names = keys(value);
    const count = names.length;
    if (count > FLAT_KEYS || (value as { toJSON?: unknown }).toJSON !== undefined || isArray(value)) return undefined;
    let text = "{";
    for (let index = 0; index < count; index++) {
      const name = names[index] as string;
      const item = (value as Record<string, unknown>)[name];
      if (index > 0) text += ",";
      text += quotedKeys[name] ?? quoteKey(name);
      if (typeof item === "number" ? item - item === 0 && (item !== 0 || 1 / item > 0) : typeof item === "boolean")
        text += item;
      else if (item === null || (typeof item === "string" && item.length <= FLAT_TEXT)) text += stringify(item);
      else return undefined;
    }
    return `${text}}`;
  } catch {
    return undefined;
  }
}

function quoteKey(name: string): string {
  const quoted = `${stringify(name)}:`;
  if (keptKeys < KEPT_KEYS && name.length <= KEPT_KEY_LENGTH) {
    keptKeys++;
    quotedKeys[name] = quoted;
  }
  return quoted;
}
