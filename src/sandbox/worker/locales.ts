import { decode, encode } from "../../values/codec.ts";
import { INTL_CLASSES } from "../bridge.ts";

type Options = Record<string, unknown>;
type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;
/** A class of Intl, or "Date", "String" or "Intl" for their functions; then the locales and the options. */
type Recipe = [kind: string, locales: string[], options: Options | undefined];

const METHODS = new Set([
  ...["format", "formatToParts", "formatRange", "formatRangeToParts"],
  ...["select", "selectRange", "of", "resolvedOptions"],
]);
const MAX_INSTANCES = 64;
const SEGMENT_WINDOW = 1024;

/** Answers for the guest's Intl with the worker's own, and with the pass's locale and zone in place of the machine's. */
export class Locales {
  readonly #locale: string;
  readonly #timeZone: string;
  readonly #instances = new Map<string, object>();

  constructor(locale: string, timeZone: string) {
    this.#locale = locale;
    this.#timeZone = timeZone;
  }

  /** Apart from `call`, since sorting asks it many times. */
  compare(recipe: string, a: string, b: string): number {
    return (this.#instance(recipe) as Intl.Collator).compare(a, b);
  }

  zoneName(time: number): string {
    const format = this.#instance(encode(["DateTimeFormat", [], { timeZoneName: "long" }])) as Intl.DateTimeFormat;
    return format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value ?? this.#timeZone;
  }

  /** The recipe, the arguments and the result are encoded. */
  call(recipe: string, method: string, encodedArgs: string): string {
    const args = decode(encodedArgs) as unknown[];
    if (METHODS.has(method)) {
      const instance = this.#instance(recipe);
      // Without a date it would format the real time.
      if (instance instanceof Intl.DateTimeFormat && method.startsWith("format")) args[0] ??= 0;
      return encode((instance as Methods)[method]?.(...args));
    }
    return encode(this.#other(recipe, method, args[0]));
  }

  #other(recipe: string, method: string, subject: unknown): unknown {
    const [kind, wanted, options] = decode(recipe) as Recipe;
    const locales = [...wanted, this.#locale];
    switch (method) {
      case "construct":
        return void this.#instance(recipe);
      case "segment":
        return segmentStarts(this.#instance(recipe) as Intl.Segmenter, String(subject));
      case "supportedLocalesOf":
        return classOf(kind).supportedLocalesOf(wanted);
      case "getCanonicalLocales":
      case "supportedValuesOf":
        return (Intl as unknown as Methods)[method]?.(subject);
      case "toLocaleString":
      case "toLocaleDateString":
      case "toLocaleTimeString":
        return new Date(Number(subject))[method](locales, this.#zoned(options));
      case "toLocaleUpperCase":
      case "toLocaleLowerCase":
        return String(subject)[method](locales);
      default:
        throw new TypeError(`Intl has no ${method}.`);
    }
  }

  #zoned(options: Options | undefined): Options {
    return { ...options, timeZone: options?.timeZone === undefined ? this.#timeZone : options.timeZone };
  }

  #instance(recipe: string): object {
    const known = this.#instances.get(recipe);
    if (known) return known;
    const [kind, locales, options] = decode(recipe) as Recipe;
    const Class = classOf(kind);
    const made = new Class([...locales, this.#locale], kind === "DateTimeFormat" ? this.#zoned(options) : options);
    if (this.#instances.size >= MAX_INSTANCES) this.#instances.clear();
    this.#instances.set(recipe, made);
    return made;
  }
}

interface IntlClass {
  new (locales: string[], options: Options | undefined): object;
  supportedLocalesOf(locales: string[]): string[];
}

function classOf(kind: string): IntlClass {
  const name = INTL_CLASSES.find((each) => each === kind);
  if (!name) throw new TypeError(`Intl has no ${kind}.`);
  return Intl[name] as IntlClass;
}

/** Node 20 copies the whole text for every segment, so a long text is taken a window at a time. */
function segmentStarts(segmenter: Intl.Segmenter, text: string): [index: number, isWordLike: boolean | null][] {
  const starts: [number, boolean | null][] = [];
  for (let from = 0, size = SEGMENT_WINDOW; ; ) {
    const found = Array.from(segmenter.segment(text.slice(from, from + size)));
    const isEnd = from + size >= text.length;
    // A break near the window's edge may be the edge's doing, so the next window starts well before it.
    const restart = isEnd ? size : (found.findLast(({ index }) => index <= size * 0.75)?.index ?? 0);
    for (const { index, isWordLike } of found) if (index < restart) starts.push([from + index, isWordLike ?? null]);
    if (isEnd) return starts;
    from += restart;
    size = restart === 0 ? size * 2 : SEGMENT_WINDOW;
  }
}
