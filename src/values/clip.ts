/** At most the first `maxLength` characters, with no half of a surrogate pair at the end. */
export function startOf(text: string, maxLength: number): string {
  return text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "");
}

/** At most `maxLength` characters, the last of which is an ellipsis if any were left out. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return maxLength < 1 ? "" : `${startOf(text, maxLength - 1)}…`;
}
