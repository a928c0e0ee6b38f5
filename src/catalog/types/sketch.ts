import { printType, propertyKey, type Style } from "./print.ts";
import { isRequired, type ObjectType, type Type } from "./type-tree.ts";

const MAX_DEPTH = 5;
/** What an enum may take before its neighbours have had their turn. */
const SHORT = 40;
const MORE = " /* +9999 */".length;
const NEEDED = ", some required";

/** A piece of a list that has a short form and may have a longer one. */
interface Piece {
  prefix: string;
  type: Type;
  /** Gets room before the others. */
  first: boolean;
}

function wrap(text: string, type: Type): string {
  const loose = "members" in type || type.is === "named" || type.is === "binary" || type.is === "date-time";
  return loose && /[|&]/.test(text) ? `(${text})` : text;
}

/** The least that is worth saying of a type. */
function outline(type: Type, style: Style, depth = 0): string {
  if (type.is === "object") return "object";
  if (type.is === "tuple") return "unknown[]";
  if (depth > 2) return "unknown";
  if (type.is === "array") return `${wrap(outline(type.item, style, depth + 1), type.item)}[]`;
  if ("item" in type) return type.is === "Map" ? "Map<unknown, unknown>" : "Set<unknown>";
  if (!("members" in type)) return printType(type, style, "");
  if (type.is === "intersection") return "object";
  const members = [...new Set(type.members.map((member) => outline(member, style, depth + 1)))];
  let length = 0;
  const kept = members.filter((member, index) => {
    length += member.length + 3;
    return index === 0 || length <= SHORT;
  });
  return kept.join(" | ") + (kept.length < members.length ? ` /* +${members.length - kept.length} */` : "");
}

/** As many pieces as fit in short form; the room that is left then goes to longer forms. */
function fitList(pieces: readonly Piece[], separator: string, style: Style, room: number, depth: number): string {
  const shown: { piece: Piece; text: string }[] = [];
  let left = room + separator.length;
  const cost = (piece: Piece, text: string): number => piece.prefix.length + text.length + separator.length;
  const grow = (entries: typeof shown, reserve: number): void => {
    const growing = entries.filter(({ piece }) => "members" in piece.type || !isLeaf(piece.type));
    for (const [index, entry] of growing.entries()) {
      // Twice an even share, since most need less than theirs.
      const share = Math.floor((left - reserve) * Math.min(1, 2 / (growing.length - index + 1)));
      const text = fitType(entry.piece.type, style, entry.text.length + share, depth);
      if (text === undefined) continue;
      left -= text.length - entry.text.length;
      entry.text = text;
    }
  };
  const needed = separator === "; " ? pieces.filter(({ first }) => first).length : 0;
  const add = (first: boolean): boolean => {
    for (const piece of pieces) {
      if (piece.first !== first) continue;
      const text = outline(piece.type, style);
      const note = (shown.length + 1 < pieces.length ? MORE : 0) + (shown.length + 1 < needed ? NEEDED.length : 0);
      if (cost(piece, text) + note > left) return false;
      left -= cost(piece, text);
      shown.push({ piece, text });
    }
    return true;
  };
  const complete = add(true);
  const required = shown.length;
  const warning = required < needed ? NEEDED : "";
  left -= warning.length;
  // What is needed for a call comes before what is optional, but leaves room to name a few of those.
  grow(shown, required < pieces.length ? Math.max(MORE, Math.min(left / 3, 24 * (pieces.length - required))) : 0);
  if (complete) add(false);
  const missing = pieces.length - shown.length;
  grow(shown.slice(required), missing > 0 ? MORE : 0);
  const texts = shown.map(({ piece, text }) => piece.prefix + (separator === " & " ? wrap(text, piece.type) : text));
  return [[...new Set(texts)].join(separator), missing > 0 ? `/* +${missing}${warning} */` : ""]
    .filter(Boolean)
    .join(" ");
}

function isLeaf(type: Type): boolean {
  return !("item" in type || type.is === "object" || type.is === "tuple" || type.is === "named");
}

function fitObject({ properties, rest }: ObjectType, style: Style, room: number, depth: number): string {
  if (properties.length === 0) {
    if (rest?.is === "never") return "{}";
    return rest === undefined ? "object" : `{ [key: string]: ${sketch(rest, style, room - 19, depth + 1)} }`;
  }
  const pieces = properties.map((property): Piece => {
    const first = isRequired(property, style.direction);
    return { prefix: `${propertyKey(property.name)}${first ? "" : "?"}: `, type: property.type, first };
  });
  const list = fitList(pieces, "; ", style, room - 4, depth + 1);
  return list.startsWith("/*") ? "object" : `{ ${list} }`;
}

function expand(type: Type, style: Style, room: number, depth: number): string | undefined {
  if (type.is === "object") return fitObject(type, style, room, depth);
  if (type.is === "array") return `${wrap(sketch(type.item, style, room - 4, depth), type.item)}[]`;
  if (type.is === "named") {
    const text = fitType(type.named.type(), style, room, depth + 0.5);
    // A name that can be looked up says more than a glimpse.
    return text === "object" || (room < 2 * SHORT && text?.includes("/* +")) ? undefined : text;
  }
  if (!("members" in type)) return printType(type, style, "");
  const pieces = type.members.map((member) => ({ prefix: "", type: member, first: true }));
  const list =
    type.is === "union" ? fitList(pieces, " | ", style, room, depth) : fitList(pieces, " & ", style, room - 4, depth);
  return list.startsWith("/*") ? undefined : list;
}

function fitType(type: Type, style: Style, room: number, depth: number): string | undefined {
  const text = depth > MAX_DEPTH || room < 2 ? undefined : expand(type, style, room, depth);
  return text !== undefined && text.length <= room ? text : undefined;
}

/** A type on one line of about `room` characters, with named types written out as far as they fit. */
export function sketch(type: Type, style: Style, room: number, depth = 0): string {
  const plain = { ...style, comments: 0 };
  const text = fitType(type, plain, room, depth) ?? outline(type, plain);
  return text.length <= Math.max(room, "unknown".length) ? text : "unknown";
}
