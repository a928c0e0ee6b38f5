import { URL_PARTS } from "../bridge.ts";
import { service } from "./host.ts";

type Pair = [name: string, value: string];
type Parts = Record<(typeof URL_PARTS)[number], string>;

const parseQuery = (text: string): Pair[] => (text === "" ? [] : JSON.parse(service("parseQuery", text)));

/** For `URL` alone: sets the pairs of its `searchParams`, and hears of each change to them. */
let attach: (params: URLSearchParams, search: string, onChange: () => void) => void;

export class URLSearchParams {
  #pairs: Pair[];
  #onChange: (() => void) | undefined;

  static {
    attach = (params, search, onChange) => {
      params.#pairs = parseQuery(search);
      params.#onChange = onChange;
    };
  }

  constructor(init: unknown = "") {
    if (typeof init !== "object" || init === null) {
      this.#pairs = parseQuery(String(init ?? ""));
      return;
    }
    const pairs = Symbol.iterator in init ? Array.from(init as Iterable<Iterable<unknown>>) : Object.entries(init);
    this.#pairs = pairs.map((pair) => {
      const items = typeof pair === "object" ? [...pair] : [];
      if (items.length !== 2) throw new TypeError("Each query pair must be an iterable [name, value] tuple");
      return [String(items[0]), String(items[1])];
    });
  }

  get size(): number {
    return this.#pairs.length;
  }

  append(name: unknown, value: unknown): void {
    this.#pairs.push([String(name), String(value)]);
    this.#onChange?.();
  }

  delete(name: unknown, value?: unknown): void {
    this.#pairs = this.#pairs.filter((pair) => !matches(pair, name, value));
    this.#onChange?.();
  }

  get(name: unknown): string | null {
    return this.#pairs.find((pair) => matches(pair, name))?.[1] ?? null;
  }

  getAll(name: unknown): string[] {
    return this.#pairs.filter((pair) => matches(pair, name)).map((pair) => pair[1]);
  }

  has(name: unknown, value?: unknown): boolean {
    return this.#pairs.some((pair) => matches(pair, name, value));
  }

  set(name: unknown, value: unknown): void {
    const first = this.#pairs.findIndex((pair) => matches(pair, name));
    this.#pairs = this.#pairs.filter((pair) => !matches(pair, name));
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, [String(name), String(value)]);
    this.#onChange?.();
  }

  sort(): void {
    this.#pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b)));
    this.#onChange?.();
  }

  forEach(visit: (value: string, name: string, params: this) => void, receiver?: unknown): void {
    for (const [name, value] of this) visit.call(receiver, value, name, this);
  }

  *entries(): Generator<Pair> {
    for (let index = 0; index < this.#pairs.length; index++) yield [...(this.#pairs[index] as Pair)];
  }

  *keys(): Generator<string> {
    for (const [name] of this) yield name;
  }

  *values(): Generator<string> {
    for (const [, value] of this) yield value;
  }

  [Symbol.iterator](): Generator<Pair> {
    return this.entries();
  }

  toString(): string {
    return service("formatQuery", JSON.stringify(this.#pairs));
  }
}

function matches(pair: Pair, name: unknown, value?: unknown): boolean {
  return pair[0] === String(name) && (value === undefined || pair[1] === String(value));
}

export class URL {
  #parts: Parts;
  #params: URLSearchParams | undefined;
  /** Changes to `searchParams` reach the parts only when those are next used, so that many appends stay cheap. */
  #stale = false;

  static {
    for (const part of URL_PARTS) {
      const descriptor: PropertyDescriptor & ThisType<URL> = {
        enumerable: true,
        configurable: true,
        get() {
          return this.#current()[part];
        },
        set(value: unknown) {
          this.#parts = JSON.parse(service("changeUrl", this.#current().href, part, String(value)));
          if (part === "href" || part === "search") this.#fillParams();
        },
      };
      Object.defineProperty(URL.prototype, part, descriptor);
    }
  }

  static parse(text: unknown, base?: unknown): URL | null {
    try {
      return new URL(text, base);
    } catch {
      return null;
    }
  }

  static canParse(text: unknown, base?: unknown): boolean {
    return URL.parse(text, base) !== null;
  }

  constructor(text: unknown, base?: unknown) {
    this.#parts = JSON.parse(service("parseUrl", String(text), base === undefined ? undefined : String(base)));
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#fillParams();
    }
    return this.#params;
  }

  toString(): string {
    return this.#current().href;
  }

  toJSON(): string {
    return this.#current().href;
  }

  #fillParams(): void {
    if (!this.#params) return;
    attach(this.#params, this.#parts.search, () => {
      this.#stale = true;
    });
  }

  #current(): Parts {
    if (this.#stale) this.#parts = JSON.parse(service("changeUrl", this.#parts.href, "search", String(this.#params)));
    this.#stale = false;
    return this.#parts;
  }
}
