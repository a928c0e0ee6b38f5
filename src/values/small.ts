import { arrayPrototype, getPrototypeOf, isArray, keys, objectPrototype } from "./intrinsics.ts";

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
