import { isNode } from "./nodes.ts";

/** How a parameter, or a field of a form, is written. */
export interface Style {
  style: string;
  explode: boolean;
  allowReserved: boolean;
}

export type Pair = [name: string, value: string];
type Escape = (text: string) => string;

const DELIMITERS = new Map([
  ["spaceDelimited", " "],
  ["pipeDelimited", "|"],
  ["tabDelimited", "\t"],
]);

export const verbatim: Escape = (text) => text;

/** Leaves only what RFC 3986 calls unreserved. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** For `allowReserved`. `&`, `#` and `+` stay escaped, or a value could end itself and start another parameter. */
export function encodeUnreserved(text: string): string {
  return percentEncode(text).replace(/%(2[147-9ACF]|3[ABDF]|40|5[BD])|%25(?=[\dA-Fa-f]{2})/g, decodeURIComponent);
}

export function scalar(value: unknown): string {
  if (value instanceof Uint8Array) throw new Error("holds binary data, which only a multipart or binary body carries");
  if (typeof value === "object" && value !== null) throw new Error("is nested more deeply than its style can write");
  return value === null ? "" : String(value);
}

function joined(value: unknown, { style, explode }: Style, encode: Escape, exploded: string): string {
  const delimiter = DELIMITERS.get(style);
  const between = explode ? exploded : delimiter === undefined ? "," : encode(delimiter);
  const item = (each: unknown): string => encode(scalar(each));
  if (Array.isArray(value)) return value.map(item).join(between);
  if (!isNode(value)) return item(value);
  return Object.entries(value)
    .map(([key, each]) => encode(key) + (explode ? "=" : between) + item(each))
    .join(between);
}

/** `range[min]=2`. The specification stops at one level; deeper ones follow the convention of Stripe and Rails. */
function bracketed(name: string, value: unknown): Pair[] {
  if (!isNode(value) && !Array.isArray(value)) return [[name, scalar(value)]];
  return Object.entries(value).flatMap(([key, item]) => bracketed(`${name}[${key}]`, item));
}

/** The names and values that a query, a cookie or a form gets. Only the values are escaped. */
export function pairsOf(name: string, value: unknown, style: Style, encode: Escape): Pair[] {
  const escaped = (pairs: Pair[]): Pair[] => pairs.map(([key, text]) => [key, encode(text)]);
  const repeated = (key: string, item: unknown): Pair[] =>
    Array.isArray(item) && !item.some((each) => isNode(each) || Array.isArray(each))
      ? item.map((each) => [key, scalar(each)])
      : bracketed(key, item);
  if (style.style === "deepObject") return escaped(bracketed(name, value));
  if (!style.explode) return [[name, joined(value, style, encode, "")]];
  return escaped(isNode(value) ? Object.entries(value).flatMap((entry) => repeated(...entry)) : repeated(name, value));
}

/** The text that stands for a value in a path or a header. */
export function expand(name: string, value: unknown, style: Style, encode: Escape): string {
  if (style.style === "label") return `.${joined(value, style, encode, ".")}`;
  if (style.style !== "matrix") return joined(value, style, encode, ",");
  return pairsOf(name, value, style, encode)
    .map(([key, text]) => `;${encode(key)}${text === "" ? "" : `=${text}`}`)
    .join("");
}
