import { STATUSES, type Status } from "../../journal/store.ts";
import { Damage } from "./failures.ts";

/** Arbitrary text is stored as a JSON string, because PostgreSQL's text holds neither a NUL nor a lone surrogate. */
export function quote(text: string | undefined): string | null {
  return text === undefined ? null : JSON.stringify(text);
}

export function unquote(column: unknown): string {
  try {
    const text: unknown = JSON.parse(String(column));
    if (typeof text === "string") return text;
  } catch {}
  throw new Damage("a stored text cannot be read");
}

export function unquoteOptional(column: unknown): string | undefined {
  return column === null ? undefined : unquote(column);
}

export function statusOf(column: unknown): Status {
  const status = STATUSES.find((known) => known === column);
  if (!status) throw new Damage("an execution has no valid status");
  return status;
}
