/**
 * Control characters, lone surrogates, line and paragraph separators, direction marks, overrides and isolates,
 * zero-width spaces, and the invisible tags and selectors that can carry hidden text. Joiners and the emoji selectors
 * are left, since ordinary writing needs them.
 */
const UNSAFE =
  /\r\n|[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\u200b\u2060-\u2064\u206a-\u206f\ufeff\ufff9-\ufffb\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]/gu;

function visible(character: string): string {
  if (character === "\r") return "\\r";
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  if (code > 0xffff) return `\\u{${hex}}`;
  return code > 0xff ? `\\u${hex.padStart(4, "0")}` : `\\x${hex.padStart(2, "0")}`;
}

function escapeUnsafe(text: string, lineBreak: string): string {
  return text.replace(UNSAFE, (found) => {
    if (found === "\n" || found === "\r\n") return lineBreak;
    return found === "\t" ? found : visible(found);
  });
}

/** Text that cannot steer a terminal or hide part of itself. Tabs and line breaks stay, and CRLF becomes one break. */
export function harmless(text: string): string {
  return escapeUnsafe(text, "\n");
}

/** As `harmless`, with line breaks shown as `\n`, so that the text cannot pass for a line of ours. */
export function harmlessLine(text: string): string {
  return escapeUnsafe(text, "\\n");
}
