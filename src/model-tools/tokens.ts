const VOWELS = new Set([..."aeiouy"].map((letter) => letter.charCodeAt(0)));

type Kind = "lower" | "upper" | "digit" | "space" | "mark" | "other";

function kindOf(code: number): Kind {
  if (code >= 97 && code <= 122) return "lower";
  if (code >= 65 && code <= 90) return "upper";
  if (code >= 48 && code <= 57) return "digit";
  if (code === 32) return "space";
  return code < 127 && code > 8 ? "mark" : "other";
}

/**
 * Reads text until it has cost `limit` tokens. No tokenizer is at hand and each model has its own, so this follows what
 * they have in common: a token for each word, more for letters that no language strings together, one for three digits.
 */
function scan(text: string, limit: number): { tokens: number; end: number } {
  let tokens = 0;
  let previous: Kind | undefined;
  let run = 0;
  let consonants = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = kindOf(code);
    run = kind === previous || (kind === "lower" && previous === "upper") ? run + 1 : 0;
    let cost: number;
    if (kind === "lower" || kind === "upper") {
      consonants = VOWELS.has(code | 32) ? 0 : run === 0 ? 1 : consonants + 1;
      cost = run === 0 ? 1 : consonants > 2 ? 0.9 : kind === "upper" ? 0.5 : run > 7 ? 0.5 : 0.08;
    } else if (kind === "digit") cost = run % 3 !== 0 ? 0 : previous === "space" ? 2 : 1;
    else if (kind === "space") cost = run === 0 ? 0 : run === 1 ? 1 : 0.1;
    else if (kind === "mark") cost = run === 0 ? 1 : 0.5;
    else cost = code < 0x800 && code > 127 ? 0.7 : 1.4;
    if (tokens + cost > limit) return { tokens, end: (code & 0xfc00) === 0xdc00 && at > 0 ? at - 1 : at };
    tokens += cost;
    previous = kind;
  }
  return { tokens, end: text.length };
}

/** An estimate that leans high. */
export function tokensOf(text: string): number {
  return scan(text, Number.POSITIVE_INFINITY).tokens;
}

/** The longest start of the text that costs at most `tokens`. It splits no surrogate pair. */
export function headOf(text: string, tokens: number): string {
  return text.slice(0, scan(text, tokens).end);
}

export function clip(text: string, tokens: number): string {
  const head = headOf(text, tokens);
  return head.length === text.length ? text : `${head}…[cut]`;
}

export function oneLine(text: string, tokens: number): string {
  return clip(text.trim().replace(/\s+/g, " "), tokens);
}

/** The first lines that fit. */
export function firstLines(lines: readonly string[], tokens: number): string[] {
  let left = tokens;
  const over = lines.findIndex((line) => {
    left -= tokensOf(line) + 1;
    return left < 0;
  });
  return over === -1 ? [...lines] : lines.slice(0, over);
}
