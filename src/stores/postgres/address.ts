import { PawlError } from "../../errors.ts";

/** A connection URL, taken apart so that it can be spoken of without its password. */
export interface Address {
  url: string;
  /** The URL without its password and its options. Safe to print. */
  label: string;
  /** Each password in the URL, as it was written and decoded. */
  secrets: string[];
}

const MOST_CHARACTERS = 8192;
/** Stands in for the host of a URL that names a socket folder in its options, which `URL` would refuse. */
const NO_HOST = "no-host.invalid";

export const ADDRESS_FORM =
  'Write it as "postgres://USER:PASSWORD@HOST:PORT/DATABASE", with any of @ / ? # % in the password percent-encoded.';

/** Undefined for text that is not a PostgreSQL URL. */
export function parseAddress(url: string): Address | undefined {
  if (url.length > MOST_CHARACTERS || !/^postgres(ql)?:\/\/\P{Cc}*$/u.test(url)) return undefined;
  try {
    const parsed = new URL(URL.canParse(url) ? url : url.replace("@/", `@${NO_HOST}/`));
    const { username, password, pathname, hash, searchParams } = parsed;
    // An unescaped password ends the host early, and the rest of it would be printed as the database's name.
    if (hash || [pathname, ...searchParams.keys()].some((part) => part.includes("@"))) return undefined;
    const folder = searchParams.get("host");
    const host = parsed.host === NO_HOST ? "" : parsed.host;
    return {
      url,
      label: `postgres://${username && `${username}@`}${host}${pathname}${folder ? `?host=${folder}` : ""}`,
      secrets: [password, decodeURIComponent(password), ...searchParams.getAll("password")].filter(Boolean),
    };
  } catch {
    return undefined;
  }
}

export function addressOf(url: string): Address {
  const address = parseAddress(url);
  if (address) return address;
  throw new PawlError("invalid_config", "The store's address is not a PostgreSQL URL.", { hint: ADDRESS_FORM });
}
