import type { Json } from "../values/encoded.ts";
import { tokenOfKey } from "../values/pointer.ts";
import { headOf, tokensOf } from "./tokens.ts";

/** Where a value can be read again. */
export interface Source {
  id: string;
  /** Default: the result. */
  name?: string;
  pointer?: string;
  /** Where the value begins, if it is a range of what the pointer names. */
  start?: number;
}

type Container = Json[] | { [key: string]: Json };

interface Property {
  key: string;
  item: Json;
  /** What its key costs, and what it costs in all. */
  overhead: number;
  cost: number;
}

/** A property this cheap is kept in preference to any part of its larger siblings. */
const SMALL = 60;
/** A part of a value that gets less than this, beyond its mark, is not worth showing. */
const LEAST_PART = 40;

/** `Object.entries` takes many times as long on an object with very many keys. */
export function* partsOf(value: Container): Generator<[string | number, Json]> {
  if (Array.isArray(value)) yield* value.entries();
  else for (const key of Object.keys(value)) yield [key, value[key] ?? null];
}

export function pointerTo(parent: string, key: string | number): string {
  return `${parent}/${tokenOfKey(String(key))}`;
}

/** The call that reads from this place on. */
export function readCall({ id, name, pointer, start }: Source): string {
  const place = pointer && /\s/.test(pointer) ? `'${pointer}'` : pointer;
  const parts = [`id=${id}`, name && `name=${name}`, place && `pointer=${place}`, start && `start=${start}`];
  return `read_result ${parts.filter(Boolean).join(" ")}`;
}

function markOf(source: Source, shown: number, total: number, unit: string): string {
  return `…[cut, ${total - shown} more ${unit}: ${readCall({ ...source, start: (source.start ?? 0) + shown })}]`;
}

function inside(source: Source, key: string | number): Source {
  const step = typeof key === "number" ? key + (source.start ?? 0) : key;
  return { ...source, pointer: pointerTo(source.pointer ?? "", step), start: 0 };
}

function markCost(source: Source): number {
  return tokensOf(JSON.stringify(markOf(source, 1e8, 1e9, "characters"))) + 6;
}

/** Each large container is measured once, and no further than the whole budget, so the time is linear in the value. */
class Fitter {
  readonly #costs = new Map<Container, number>();
  readonly #budget: number;

  constructor(budget: number) {
    this.#budget = budget;
  }

  #cost(value: Json): number {
    if (typeof value === "string") {
      // Its quotes run together with the commas and colons beside them.
      return headOf(value, this.#budget).length < value.length ? Infinity : tokensOf(JSON.stringify(value)) - 0.5;
    }
    if (typeof value !== "object" || value === null) return tokensOf(String(value)) + 0.5;
    let cost = this.#costs.get(value);
    if (cost !== undefined) return cost;
    cost = 1;
    for (const [key, item] of partsOf(value)) {
      cost += (typeof key === "string" ? this.#cost(key) : 0) + this.#cost(item) + 0.5;
      if (cost > this.#budget) break;
    }
    if (cost > SMALL) this.#costs.set(value, cost);
    return cost;
  }

  fit(value: Json, room: number, source: Source): Json {
    if (value === null || typeof value === "number" || typeof value === "boolean") return value;
    if (this.#cost(value) <= room) return value;
    const left = room - markCost(source);
    if (typeof value === "string") return this.#text(value, left, source);
    return Array.isArray(value) ? this.#list(value, left, source) : this.#record(value, left, source);
  }

  #text(text: string, room: number, source: Source): string {
    let head = headOf(text, room);
    // Escapes cost more than the characters that they stand for.
    while (head !== "" && this.#cost(head) > room) head = headOf(head, tokensOf(head) * 0.9 - 1);
    return head.length === text.length ? text : head + markOf(source, head.length, text.length, "characters");
  }

  #list(items: Json[], room: number, source: Source): Json[] {
    const kept: Json[] = [];
    let left = room;
    for (const item of items) {
      const cost = this.#cost(item) + 0.5;
      if (cost > left) {
        const place = inside(source, kept.length);
        const isWorthIt = left > room / 2 && left >= markCost(place) + LEAST_PART;
        if (isWorthIt) kept.push(this.fit(item, left - 1, place));
        break;
      }
      kept.push(item);
      left -= cost;
    }
    return kept.length === items.length ? kept : [...kept, markOf(source, kept.length, items.length, "elements")];
  }

  #record(record: { [key: string]: Json }, room: number, source: Source): Json {
    const keys = Object.keys(record);
    const kept = new Map<string, Json>();
    const large: Property[] = [];
    const small: Property[] = [];
    for (const key of keys) {
      const item = record[key] ?? null;
      const overhead = this.#cost(key) + 0.5;
      const cost = overhead + this.#cost(item);
      const group = cost > SMALL ? large : small;
      // Each costs a token at least, so no more than this could be kept.
      if (group.length < room) group.push({ key, item, overhead, cost });
    }
    let left = room;
    const forLarge = Math.min(room / 2, large.length * 4 * SMALL);
    for (const { key, item, cost } of small) {
      if (cost > left - forLarge) break;
      kept.set(key, item);
      left -= cost;
    }
    // Each large property that there is room for gets its least, and they share the rest, the cheapest first.
    const chosen: (Property & { least: number })[] = [];
    for (const entry of large) {
      const least = Math.min(entry.cost, entry.overhead + markCost(inside(source, entry.key)) + LEAST_PART);
      if (least > left) break;
      chosen.push({ ...entry, least });
      left -= least;
    }
    chosen.sort((a, b) => Math.min(a.cost, room) - Math.min(b.cost, room));
    for (const [index, { key, item, overhead, cost, least }] of chosen.entries()) {
      const extra = Math.min(cost - least, left / (chosen.length - index));
      kept.set(key, extra === cost - least ? item : this.fit(item, least + extra - overhead, inside(source, key)));
      left -= extra;
    }
    const shown = keys.filter((key) => kept.has(key)).map((key) => [key, kept.get(key) ?? null] as const);
    const gap = keys.findIndex((key) => !kept.has(key));
    if (gap === -1) return Object.fromEntries(shown);
    let markKey = "…";
    while (kept.has(markKey)) markKey += "…";
    const mark = markOf(source, gap, gap + keys.length - kept.size, "properties");
    return Object.fromEntries([...shown, [markKey, mark]]);
  }
}

/** The value with as much left out as the budget demands. Each cut leaves a mark that says how to read the rest. */
export function cutToFit(value: Json, tokens: number, source: Source): Json {
  return new Fitter(tokens).fit(value, tokens, source);
}
