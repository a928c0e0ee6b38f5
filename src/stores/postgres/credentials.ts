import { withholdToken } from "../../environment/local/variables.ts";

const IN_AUTHORITY = /^\w+:\/\/[^:/?#]*:([^/?#]+)@/;
const IN_OPTIONS = /[?&](?:ssl)?password=([^&]+)/g;

/** Each password in a PostgreSQL or Redis URL, as it was written and decoded. */
export function passwordsIn(url: string): string[] {
  const written = [IN_AUTHORITY.exec(url), ...url.matchAll(IN_OPTIONS)].flatMap((found) => found?.[1] ?? []);
  const decoded = (text: string): string => new URLSearchParams(`s=${text.replaceAll("&", "%26")}`).get("s") ?? text;
  // A plus is a space in an option, and itself before the host.
  return [...new Set(written.flatMap((text) => [text, decoded(text), decoded(text.replaceAll("+", "%2B"))]))];
}

/**
 * From now on, no child of this process inherits a variable that holds this URL's password, alone or in a URL. With it
 * a program's shell could write its own approvals, and `env` would put it in the journal.
 */
export function withholdCredentials(url: string): void {
  const passwords = passwordsIn(url);
  const { PGPASSWORD } = process.env;
  if (passwords.length === 0 && PGPASSWORD && url.startsWith("postgres")) passwords.push(PGPASSWORD);
  for (const value of Object.values(process.env)) {
    const text = value?.trim() ?? "";
    if ([text, value, ...passwordsIn(text)].some((part) => part && passwords.includes(part))) withholdToken(text);
  }
}
