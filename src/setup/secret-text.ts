// Tells which strings of a server's entry may be secrets. A wrong yes costs little, so doubt says yes.

const SECRET_NAME =
  /key|token|secret|passw|passphrase|pwd|credential|auth|bearer|cookie|session|dsn|(^|[-_])(pat|pass|pw|sig)($|[-_])/i;
const ASSIGNMENT = /(?<![\w-])([\w-]{1,80})["']?\s?[=:]\s?["']?[^\s"']/g;
const USER_IN_URL = /:\/\/[^/\s@]{1,2000}@/;
const KNOWN_PREFIX = /(?<![\w-])(sk-|[sr]k_(live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w-]{8}/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const PLAIN_HEADER = /^(accept(-\w+)?|content-type|user-agent|mcp-protocol-version)$/i;
const PLAIN_SETTING =
  /^([a-z_-]{1,16}|[A-Z_]{1,16}|[\d.]{1,6}|[a-z]{2}(-[a-z]+)+-\d|([/~.]|[A-Za-z]:[\\/]).*|https?:\/\/[^?#]*)$/;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** By its text alone. */
export function looksSecret(text: string): boolean {
  if (USER_IN_URL.test(text) || KNOWN_PREFIX.test(text) || UUID.test(text) || /\bbearer +\S/i.test(text)) return true;
  if ([...text.matchAll(ASSIGNMENT)].some(([, name = ""]) => isSecretName(name))) return true;
  return (text.match(/[A-Za-z\d]{16,}/g) ?? []).some(
    (run) => /\d/.test(run) || /([a-z][A-Z].*){4}/.test(run.slice(0, 40)),
  );
}

export function isSecretVariable(name: string, value: string): boolean {
  return value.trim() !== "" && (isSecretName(name) || looksSecret(value) || !PLAIN_SETTING.test(value));
}

export function isSecretHeader(name: string, value: string): boolean {
  return value.trim() !== "" && !PLAIN_HEADER.test(name);
}

export function isSecretArgument(value: string, previous = ""): boolean {
  const followsFlag = /^--?[\w-]+$/.test(previous) && (isSecretName(previous) || /^(-H|--header)$/.test(previous));
  return (followsFlag && /^(?!--)\S/.test(value)) || looksSecret(value) || hasFlagWithSecret(value);
}

/** As in the one argument of `sh -c`. */
function hasFlagWithSecret(line: string): boolean {
  return line
    .trim()
    .split(/\s+/)
    .slice(0, -1)
    .some((word) => word.startsWith("-") && isSecretName(word));
}
