/** Shorter values ("1", "on") are settings, and would match all over a message. */
const MIN_LENGTH = 4;
/** From this length on, a match inside a tool list is no accident. */
const DISTINCTIVE_LENGTH = 12;

/** The values that one connection was given, to be kept out of errors and caches when a server repeats them. */
export class Secrets {
  readonly #spellings: string[];

  constructor(values: readonly string[]) {
    const spellings = new Set(values.flatMap(partsOf).flatMap(spellingsOf));
    this.#spellings = [...spellings].filter((text) => text.length >= MIN_LENGTH).sort((a, b) => b.length - a.length);
  }

  redact(text: string): string {
    return this.#spellings.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  }

  /** A copy of plain JSON with every string redacted. */
  redactJson(value: unknown): unknown {
    return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? this.redact(item) : item));
  }

  appearIn(text: string): boolean {
    return this.#spellings.some((secret) => secret.length >= DISTINCTIVE_LENGTH && text.includes(secret));
  }
}

/** A server may repeat the token without its scheme, or the password without its connection string. */
function partsOf(value: string): string[] {
  const token = /^(?:bearer|basic|token) +(\S+)$/i.exec(value)?.[1];
  const password = URL.canParse(value) ? new URL(value).password : "";
  return [value, value.trim(), token ?? "", password];
}

function spellingsOf(value: string): string[] {
  return [value, JSON.stringify(value).slice(1, -1), new URLSearchParams({ v: value }).toString().slice(2)];
}
