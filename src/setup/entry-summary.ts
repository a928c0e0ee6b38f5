import { isRecord } from "../values/is-record.ts";
import { isSecretArgument, looksSecret } from "./secret-text.ts";
import { piecesOf } from "./variables.ts";

/** Of anything that a file may hold where text belongs. `String` throws for some objects. */
export function asText(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? String(part) : part));
}

/** References are shown as they are written, and whatever may be a secret as `***`. */
function masked(text: string, isSecret: (plain: string) => boolean = looksSecret): string {
  const pieces = piecesOf(text);
  const shown = pieces.map((piece) => {
    if (typeof piece !== "string") return piece.fallback && isSecret(piece.fallback) ? "***" : piece.written;
    if (!(pieces.length === 1 ? isSecret : looksSecret)(piece)) return piece;
    return URL.canParse(piece) && new URL(piece).host
      ? `${new URL(piece).protocol}//${new URL(piece).host}/***`
      : "***";
  });
  return shown.join("");
}

/** One line that says what an entry of a config would run or reach. It takes the entry unchecked and unexpanded. */
export function summarizeEntry(entry: unknown): string {
  if (!isRecord(entry)) return masked(asText(entry));
  const { command, args, env, headers, ...rest } = entry;
  const words = [command ?? [], args ?? []].flat().map(asText);
  const line = words
    .map((word, index) => masked(word, (plain) => isSecretArgument(plain, words[index - 1])))
    .map((word) => (/^[^\s"]+$/.test(word) ? word : JSON.stringify(word)));
  const details = Object.entries(rest).flatMap(([key, value]) => {
    if (value === undefined || key === "description") return [];
    if (key === "url") {
      line.push(masked(asText(value)));
      return [];
    }
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return `${key} ${masked(text, (plain) => isSecretArgument(plain, `--${key}`))}`;
  });
  for (const [key, table] of Object.entries({ env, headers })) {
    if (!isRecord(table)) continue;
    const names = Object.entries(table).map(([name, value]) => {
      const references = piecesOf(asText(value)).filter((piece) => typeof piece !== "string");
      return [name, ...references.map(({ written }) => masked(written, () => true))].join("=");
    });
    if (names.length > 0) details.push(`${key} ${names.join(" ")}`);
  }
  return [line.join(" "), details.length > 0 ? `(${details.join("; ")})` : ""].join(" ").trim();
}
