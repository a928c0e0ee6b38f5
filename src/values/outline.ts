import {
  apply,
  bytesOf,
  flagsOf,
  getOwnPropertyDescriptor,
  getPrototypeOf,
  hasOwn,
  isoOf,
  isView,
  keys,
  mapEntries,
  mapSize,
  min,
  nextEntry,
  nextValue,
  setSize,
  setValues,
  slice,
  sourceOf,
  stringify,
  textOf,
  timeOf,
  typedLength,
  typedName,
  unbox,
} from "./intrinsics.ts";
import { kindOf, MAX_PROTOTYPES } from "./kind.ts";
import { isBareKey } from "./path.ts";

/** One thing inside a container: a label, then a value unless the label says it all. */
export interface Part {
  label: string;
  hasValue: boolean;
  value: unknown;
  /** It follows the part before it with no comma, as a map's value follows its key. */
  joined: boolean;
}

/** One level of a container. Its parts are read one at a time, so that a cut rendering never touches the rest. */
export interface Outline {
  open: string;
  close: string;
  next(): Part | undefined;
}

const NEEDS_ESCAPE = /[\p{Cc}\p{Cs}\u2028\u2029\\'"]/gu;

function escapeOf(character: string): string {
  if (character === "\\" || character === "\n" || character === "\r" || character === "\t") {
    return slice(stringify(character), 1, -1);
  }
  const hex = character.charCodeAt(0).toString(16);
  return hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`;
}

/** Reads no more of the text than is needed to fill `room`. */
function quote(whole: string, room: number): string {
  const text = whole.length > room ? slice(whole, 0, room + 1) : whole;
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(NEEDS_ESCAPE, (character) => {
    if (character === mark) return `\\${mark}`;
    return character === "'" || character === '"' ? character : escapeOf(character);
  });
  return mark + escaped + mark;
}

/** A data property, own or inherited, found without running a getter. */
function peek(value: object, key: string): unknown {
  let holder: object | null = value;
  for (let step = 0; holder !== null && step < MAX_PROTOTYPES; step++) {
    const descriptor = getOwnPropertyDescriptor(holder, key);
    if (descriptor !== undefined) return descriptor.value;
    holder = getPrototypeOf(holder);
  }
  return undefined;
}

function peekText(value: object, key: string): string {
  const text = peek(value, key);
  return typeof text === "string" ? text : "";
}

function className(value: object): string {
  const prototype: object | null = getPrototypeOf(value);
  const type = prototype === null ? undefined : peek(prototype, "constructor");
  return typeof type === "function" ? peekText(type, "name") : "";
}

function part(label: string, value: unknown, joined = false): Part {
  return { label, hasValue: true, value, joined };
}

function note(label: string): Part {
  return { label, hasValue: false, value: undefined, joined: false };
}

function property(label: string, descriptor: PropertyDescriptor | undefined): Part {
  if (descriptor === undefined || hasOwn(descriptor, "value")) return part(label, descriptor?.value);
  return note(`${label}[${descriptor.get ? (descriptor.set ? "Getter/Setter" : "Getter") : "Setter"}]`);
}

function fields(open: string, value: object, names: string[], room: number): Outline {
  let index = 0;
  const next = (): Part | undefined => {
    if (index >= names.length) return undefined;
    const name = names[index++] as string;
    const label = name.length <= room && isBareKey(name) ? name : quote(name, room);
    return property(`${label}: `, getOwnPropertyDescriptor(value, name));
  };
  return { open, close: "}", next };
}

function elements(items: unknown[]): Outline {
  let index = 0;
  let filled: string[] | undefined;
  let cursor = 0;
  const next = (): Part | undefined => {
    if (index >= items.length) return undefined;
    const descriptor = getOwnPropertyDescriptor(items, index++);
    if (descriptor !== undefined) return property("", descriptor);
    // A run of holes may be billions long, so its end is looked up among the keys.
    filled ??= keys(items);
    while (cursor < filled.length && +(filled[cursor] as string) < index) cursor++;
    const following = +(filled[cursor] ?? items.length);
    const end = min(following, items.length);
    const holes = end - index + 1;
    index = end;
    return note(`<${holes} empty item${holes === 1 ? "" : "s"}>`);
  };
  return { open: "[", close: "]", next };
}

function entries(map: object): Outline {
  const iterator = mapEntries(map);
  let waiting: Part | undefined;
  const next = (): Part | undefined => {
    const value = waiting;
    waiting = undefined;
    if (value !== undefined) return value;
    const entry = nextEntry(iterator);
    if (entry.done) return undefined;
    waiting = part(" => ", entry.value[1], true);
    return part("", entry.value[0]);
  };
  return { open: `${className(map)}(${mapSize(map)}) {`, close: "}", next };
}

function members(set: object): Outline {
  const iterator = setValues(set);
  const next = (): Part | undefined => {
    const member = nextValue(iterator);
    return member.done ? undefined : part("", member.value);
  };
  return { open: `${className(set)}(${setSize(set)}) {`, close: "}", next };
}

function numbers(value: object): Outline {
  const view = (isView(value) && typedName(value) !== undefined ? value : bytesOf(value)) as Uint8Array;
  const length = typedLength(view);
  let index = 0;
  const next = (): Part | undefined => (index < length ? part("", view[index++]) : undefined);
  return { open: `${className(value)}(${length}) [`, close: "]", next };
}

function error(value: object, room: number): string | Outline {
  const message = slice(peekText(value, "message"), 0, room + 1).replace(/[\n\r]/g, escapeOf);
  const head = `[${peekText(value, "name") || className(value)}${message === "" ? "" : `: ${message}`}]`;
  const names = keys(value).filter((name) => name !== "name" && name !== "message" && name !== "stack");
  if (hasOwn(value, "cause") && !names.includes("cause")) names.push("cause");
  return names.length === 0 ? head : fields(`${head} {`, value, names, room);
}

function instance(value: object, room: number): string | Outline {
  const name = className(value);
  // These two keep all their state behind getters.
  const toText = name === "URL" || name === "URLSearchParams" ? peek(value, "toString") : undefined;
  if (typeof toText === "function") return `${name} ${quote(textOf(apply(toText, value, [])), room)}`;
  return fields(name === "" || name === "Object" ? "{" : `${name} {`, value, keys(value), room);
}

export function primitiveText(value: unknown, room: number): string {
  if (typeof value === "string") return quote(value, room);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "function") return value === 0 && 1 / value < 0 ? "-0" : textOf(value);
  const name = peekText(value, "name");
  return name === "" ? "[Function (anonymous)]" : `[Function: ${name}]`;
}

/** The whole text of an object with nothing inside it, or its outline. Text past `room` may be left out. */
export function outlineOf(value: object, room: number): string | Outline {
  switch (kindOf(value)) {
    case "array":
      return elements(value as unknown[]);
    case "map":
      return entries(value);
    case "set":
      return members(value);
    case "binary":
      return numbers(value);
    case "error":
      return error(value, room);
    case "date":
      return timeOf(value) - timeOf(value) === 0 ? isoOf(value) : "Invalid Date";
    case "regexp":
      return `/${sourceOf(value)}/${flagsOf(value)}`;
    case "boxed":
      return `[${className(value)}: ${primitiveText(unbox(value), room)}]`;
    case "promise":
      return "Promise { <not awaited> }";
    case "iterator":
      return "[Iterator]";
    case "weak":
      return `${className(value)} { <items unknown> }`;
    case "object":
      return instance(value, room);
  }
}
