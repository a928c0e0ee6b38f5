import { PawlError } from "../errors.ts";

export function usageError(message: string, hint: string): PawlError {
  return new PawlError("invalid_argument", message, { hint });
}

/** The parser's own message would quote the text, which may hold a secret. */
export function parseJson(text: string, flag: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw usageError(`${flag} is not valid JSON.`, `Quote it for the shell: ${flag} '{"key": "value"}' or '"text"'.`);
  }
}

export function parseCount(text: string, what: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw usageError(`"${text}" is not ${what}.`, "Give a whole number from 1.");
}

export function parseSeq(text: string): number {
  return parseCount(text.replace(/^#/, ""), "the number of a call");
}

/** None stands for all that wait. */
export function parseSeqs(texts: readonly string[]): number[] | undefined {
  return texts.length > 0 ? texts.map(parseSeq) : undefined;
}
