import { percentEncode } from "./styles.ts";

/** Shorter values ("1", "on") are settings, and would match all over a message. */
const MIN_LENGTH = 4;

export type Redact = (text: string) => string;

/** Blots out the values that a request carried, in the spellings in which a server may repeat them. */
export function redactor(values: readonly string[]): Redact {
  const parts = values.flatMap((value) => {
    const [, scheme = "", token = ""] = /^(\w+) +(\S+)$/.exec(value) ?? [];
    const login = /^basic$/i.test(scheme) ? Buffer.from(token, "base64").toString() : "";
    const [user = "", password = ""] = login.split(/:(.*)/s);
    // With no password, the user's name is the key.
    return [value, token, password || user, ...value.split(/; */).map((cookie) => cookie.replace(/^[\w.-]+=/, ""))];
  });
  const spellings = parts.flatMap((part) => [
    part,
    JSON.stringify(part).slice(1, -1),
    percentEncode(Buffer.from(part).toString()),
    new URLSearchParams({ v: part }).toString().slice(2),
  ]);
  const secrets = [...new Set(spellings)].filter((text) => text.length >= MIN_LENGTH);
  secrets.sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
}
