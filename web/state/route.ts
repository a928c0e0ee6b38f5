import { Cell } from "./cell.ts";

interface Route {
  path: string[];
  query: URLSearchParams;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function current(): Route {
  const [path = "", query = ""] = location.hash.startsWith("#/") ? location.hash.slice(2).split("?") : [];
  return { path: path.split("/").filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

export const route = new Cell(current());
addEventListener("hashchange", () => route.set(current()));

export function linkTo(...path: string[]): string {
  return `#/${path.map(encodeURIComponent).join("/")}`;
}

export function goTo(...path: string[]): void {
  location.hash = linkTo(...path);
}

/** Keeps a view's choices in the address, without a step in the history. An empty value removes its key. */
export function setQuery(changes: Record<string, string>): void {
  const { path, query } = current();
  for (const [key, value] of Object.entries(changes)) {
    if (value) query.set(key, value);
    else query.delete(key);
  }
  history.replaceState(null, "", linkTo(...path) + (query.size > 0 ? `?${query}` : ""));
  route.set({ path, query });
}
