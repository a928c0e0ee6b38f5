import { charCodeAt, mapGet, mapSet, native, slice, stringify, textOf } from "./intrinsics.ts";
import { type Outline, outlineOf, type Part, primitiveText } from "./outline.ts";
import { isEngineFailure } from "./refusals.ts";

interface RenderOptions {
  /** The most characters to give, the mark of a cut included. The default is 16 Mi. */
  maxLength?: number;
  /** Spreads what does not fit on a line over indented lines. */
  multiline?: boolean;
}

const DEFAULT_MAX_LENGTH = 16 * 1024 * 1024;
const CUT = "… [cut]";
const UNREADABLE = "[Unreadable]";
const LINE_WIDTH = 72;
/** Deeper levels stay on one line, or indentation would grow with the square of the depth. */
const MAX_INDENTS = 16;
/** Shared objects are shown again until the repeats outgrow this, plus `REPEAT_FACTOR` times the rest of the text. */
const REPEAT_ALLOWANCE = 65_536;
const REPEAT_FACTOR = 4;

interface Frame {
  parent: Frame | undefined;
  value: object;
  outline: Outline;
  /** What stands before its closing bracket: a space, or a line break and indentation. */
  gap: string;
  depth: number;
  empty: boolean;
  repeat: boolean;
}

function cut(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  if (maxLength < CUT.length) return maxLength < 1 ? "" : "…";
  const end = maxLength - CUT.length;
  const splitsPair = (charCodeAt(text, end - 1) & 0xfc00) === 0xd800;
  return slice(text, 0, splitsPair ? end - 1 : end) + CUT;
}

/** Stops as soon as the text is longer than `maxLength`. */
function write(root: unknown, maxLength: number, multiline: boolean): string {
  const seen = new native.Map<object, "open" | "closed">();
  let top: Frame | undefined;
  let text = "";
  let repeated = 0;

  function begin(value: unknown): string {
    const room = maxLength - text.length;
    if (typeof value !== "object" || value === null) return primitiveText(value, room);
    const state = mapGet(seen, value);
    if (state === "open") return "[Circular]";
    const repeat = state === "closed";
    if (repeat && repeated > REPEAT_ALLOWANCE + REPEAT_FACTOR * (text.length - repeated)) return "[Repeated]";
    const outline = outlineOf(value, room);
    if (typeof outline === "string") return outline;
    const depth = top === undefined ? 0 : top.depth + 1;
    const maySpread = multiline && depth < MAX_INDENTS && top?.gap !== " ";
    const spread = maySpread && write(value, LINE_WIDTH, false).length > LINE_WIDTH;
    top = { parent: top, value, outline, gap: spread ? `\n${"  ".repeat(depth)}` : " ", depth, empty: true, repeat };
    mapSet(seen, value, "open");
    return outline.open;
  }

  function show(value: unknown): string {
    try {
      return begin(value);
    } catch (thrown) {
      if (isEngineFailure(thrown)) throw thrown;
      return UNREADABLE;
    }
  }

  function advance(frame: Frame): string {
    let part: Part | undefined;
    let failure = "";
    try {
      part = frame.outline.next();
    } catch (thrown) {
      if (isEngineFailure(thrown)) throw thrown;
      failure = ` ${UNREADABLE} `;
    }
    if (part === undefined) {
      top = frame.parent;
      mapSet(seen, frame.value, "closed");
      return (failure || (frame.empty ? "" : frame.gap)) + frame.outline.close;
    }
    const lead = part.joined ? "" : `${frame.empty ? "" : ","}${frame.gap}${frame.gap === " " ? "" : "  "}`;
    frame.empty = false;
    return lead + part.label + (part.hasValue ? show(part.value) : "");
  }

  text = show(root);
  while (top !== undefined && text.length <= maxLength) {
    const { repeat } = top;
    const piece = advance(top);
    if (repeat) repeated += piece.length;
    text += piece;
  }
  return text;
}

/** Any value as text, much as Node's `inspect` gives it but at any depth. Runs no getter. */
export function render(value: unknown, options: RenderOptions = {}): string {
  const maxLength = options.maxLength ?? DEFAULT_MAX_LENGTH;
  return cut(write(value, maxLength, options.multiline ?? false), maxLength);
}

function plain(value: unknown, room: number): string {
  return typeof value === "string" ? slice(value, 0, room + 1) : write(value, room, false);
}

function asJson(value: unknown, room: number): string {
  let left = room;
  try {
    return textOf(
      stringify(value, (_key, item: unknown) => {
        if (item !== undefined) left -= typeof item === "string" ? item.length + 1 : 1;
        if (left < 0) throw new native.Error("too long");
        return item;
      }),
    );
  } catch {
    return write(value, room, false);
  }
}

function asNumber(letter: string, value: unknown): string {
  if (typeof value === "bigint" && letter !== "f") return `${value}n`;
  const type = typeof value;
  if (value !== null && (type === "object" || type === "function" || type === "symbol")) return "NaN";
  if (letter === "d") return primitiveText(Number(value), 0);
  return primitiveText(letter === "i" ? Number.parseInt(textOf(value), 10) : Number.parseFloat(textOf(value)), 0);
}

function substitute(letter: string, value: unknown, room: number): string {
  if (letter === "s") return plain(value, room);
  if (letter === "j") return asJson(value, room);
  if (letter === "o" || letter === "O") return write(value, room, false);
  return letter === "c" ? "" : asNumber(letter, value);
}

/** What `console.log(...args)` prints. Strings are given as they are, and no other value is spread over lines. */
export function renderLog(args: unknown[], maxLength: number = DEFAULT_MAX_LENGTH): string {
  const format = args[0];
  let text = "";
  let used = 0;
  if (typeof format === "string" && args.length > 1) {
    used = 1;
    let from = 0;
    for (let at = format.indexOf("%"); at !== -1 && text.length <= maxLength; at = format.indexOf("%", at + 2)) {
      const letter = format[at + 1] ?? " ";
      if (letter !== "%" && (used === args.length || !"sdifjoOc".includes(letter))) continue;
      text += slice(format, from, at);
      from = at + 2;
      if (text.length <= maxLength) {
        text += letter === "%" ? "%" : substitute(letter, args[used++], maxLength - text.length);
      }
    }
    text += slice(format, from, from + maxLength + 1);
  }
  for (; used < args.length && text.length <= maxLength; used++) {
    text += (used === 0 ? "" : " ") + plain(args[used], maxLength - text.length);
  }
  return cut(text, maxLength);
}
