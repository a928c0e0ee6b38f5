import { Cell } from "./cell.ts";

const KEY = "pawl.token";

/** A browser may refuse storage. The token then lasts until the page is reloaded. */
function inStorage<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

export const token = new Cell(inStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? undefined);
/** The server refused the last token. */
export const refused = new Cell(false);

export function signOut(): void {
  inStorage(() => [sessionStorage.removeItem(KEY), localStorage.removeItem(KEY)]);
  token.set(undefined);
}

export function refuseToken(): void {
  refused.set(true);
  signOut();
}

/** Takes a token or the whole link. Unless it is to be remembered, it goes when the tab closes. */
export function signIn(text: string, remember = false): void {
  const given = new URLSearchParams(text.split("#")[1]).get("token") ?? text.trim();
  // Anything else could not be sent in a header.
  if (!/^[!-~]+$/.test(given)) {
    refuseToken();
    return;
  }
  inStorage(() => (remember ? localStorage : sessionStorage).setItem(KEY, given));
  refused.set(false);
  token.set(given);
}

/** Keeps the token out of the address bar, and so out of bookmarks and shared screens. */
export function takeTokenFromAddress(): void {
  if (!location.hash.startsWith("#token=")) return;
  signIn(location.hash);
  location.replace("#/inbox");
}
