const MOST_SHOWN = 20_000;

/** A code block that nothing in the text can close. Long text is cut, and says so. */
export function fenced(text: string, language = "", most = MOST_SHOWN): string {
  const shown = text.length > most ? `${text.slice(0, most)}\n… (cut from ${text.length} characters)` : text;
  const longest = (shown.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${shown}\n${fence}`;
}
