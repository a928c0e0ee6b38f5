import { decode, encode } from "../../values/codec.ts";
import { INTL_CLASSES } from "../bridge.ts";
import { define, service } from "./host.ts";

type Kind = (typeof INTL_CLASSES)[number];
type Method = (recipe: string, ...args: unknown[]) => unknown;

/** All that the worker needs to make the real object. */
function recipeOf(kind: string, locales?: unknown, options?: unknown): string {
  const list = locales === undefined ? [] : Array.isArray(locales) ? locales.map(String) : [String(locales)];
  return encode([kind, list, options === undefined ? undefined : { ...(options as object) }]);
}

function ask(recipe: string, method: string, ...args: unknown[]): unknown {
  return decode(service("intl", recipe, method, encode(args)));
}

const primitive = (value: unknown): unknown => (typeof value === "object" && value !== null ? value.valueOf() : value);
const instant = (value: unknown): number => (value === undefined ? Date.now() : Number(value));
const compare = (recipe: string, a: unknown, b: unknown): number => service("compare", recipe, String(a), String(b));

/** Methods that pass their first `arity` arguments on, converted. */
function relay(names: string[], arity: number, convert: (value: unknown) => unknown): Record<string, Method> {
  const method =
    (name: string): Method =>
    (recipe, a, b) =>
      arity === 1 ? ask(recipe, name, convert(a)) : ask(recipe, name, convert(a), convert(b));
  return Object.fromEntries(names.map((name) => [name, method(name)]));
}

function segment(recipe: string, text: unknown): object {
  const input = String(text);
  const starts = ask(recipe, "segment", input) as [index: number, isWordLike: boolean | null][];
  const segments = starts.map(([index, isWordLike], i) => {
    const part = { segment: input.slice(index, starts[i + 1]?.[0]), index, input };
    return isWordLike === null ? part : { ...part, isWordLike };
  });
  return {
    [Symbol.iterator]: () => segments.values(),
    containing: (at = 0) => (at < input.length ? segments.findLast(({ index }) => index <= at) : undefined),
  };
}

const FORMATS = ["format", "formatToParts"];
const RANGES = ["formatRange", "formatRangeToParts"];
const METHODS: Record<Kind, Record<string, Method>> = {
  Collator: { compare },
  DateTimeFormat: { ...relay(FORMATS, 1, instant), ...relay(RANGES, 2, Number) },
  DisplayNames: relay(["of"], 1, String),
  ListFormat: relay(FORMATS, 1, (list = []) => [...(list as Iterable<unknown>)]),
  NumberFormat: { ...relay(FORMATS, 1, primitive), ...relay(RANGES, 2, primitive) },
  PluralRules: { ...relay(["select"], 1, Number), ...relay(["selectRange"], 2, Number) },
  RelativeTimeFormat: relay(FORMATS, 2, primitive),
  Segmenter: { segment },
};

function createClass(kind: Kind): unknown {
  const methods = Object.entries({ ...METHODS[kind], ...relay(["resolvedOptions"], 1, () => undefined) });
  // Not a class, since `Intl.DateTimeFormat()` works without `new`. Its methods are bound, for `xs.sort(c.compare)`.
  function Class(this: object, locales?: unknown, options?: unknown): object {
    const recipe = recipeOf(kind, locales, options);
    ask(recipe, "construct");
    const instance = new.target ? this : Object.create(Class.prototype);
    for (const [name, method] of methods) define(instance, { [name]: method.bind(undefined, recipe) });
    return instance;
  }
  define(Class, { name: kind, supportedLocalesOf: (list: unknown) => ask(recipeOf(kind, list), "supportedLocalesOf") });
  return Class;
}

const DEFAULT_COLLATOR = recipeOf("Collator");

function formatNumber(this: number | bigint, locales?: unknown, options?: unknown): unknown {
  return ask(recipeOf("NumberFormat", locales, options), "format", this.valueOf());
}

function formatList(this: ArrayLike<unknown>, locales?: string, options?: object): string {
  return Array.from(this, (item) => (item as number | undefined)?.toLocaleString(locales, options) ?? "").join(",");
}

export function installIntl(): void {
  const intl = {};
  for (const kind of INTL_CLASSES) define(intl, { [kind]: createClass(kind) });
  for (const name of ["getCanonicalLocales", "supportedValuesOf"]) {
    define(intl, { [name]: (subject: unknown) => ask(recipeOf("Intl"), name, subject) });
  }
  define(globalThis, { Intl: intl });

  define(Number.prototype, { toLocaleString: formatNumber });
  define(BigInt.prototype, { toLocaleString: formatNumber });
  define(Array.prototype, { toLocaleString: formatList });
  define(Object.getPrototypeOf(Uint8Array.prototype), { toLocaleString: formatList });
  define(String.prototype, {
    localeCompare(this: string, other: unknown, locales?: unknown, options?: unknown): number {
      const isPlain = locales === undefined && options === undefined;
      return compare(isPlain ? DEFAULT_COLLATOR : recipeOf("Collator", locales, options), this, other);
    },
  });
  for (const name of ["toLocaleUpperCase", "toLocaleLowerCase"]) {
    define(String.prototype, {
      [name](this: string, locales?: unknown): unknown {
        return ask(recipeOf("String", locales), name, String(this));
      },
    });
  }
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    define(Date.prototype, {
      [name](this: Date, locales?: unknown, options?: unknown): unknown {
        return ask(recipeOf("Date", locales, options), name, this.getTime());
      },
    });
  }
}
