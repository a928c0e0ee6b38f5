import { STATUSES, type Status } from "../../journal/store.ts";
import { Damage } from "./failures.ts";

/** Arbitrary text is stored as a JSON string, because libsql cuts text at a NUL and replaces lone surrogates. */
export function quote(text: string | undefined): string | null {
  return text === undefined ? null : JSON.stringify(text);
}

/** Text is always selected as a blob: libsql aborts the process on a text column that is not valid UTF-8. */
export function bytesOf(column: unknown): Buffer {
  if (Buffer.isBuffer(column)) return column;
  // Not `instanceof ArrayBuffer`, which is false when this code runs in a `vm` context, as under some test runners.
  if (typeof column === "object" && column !== null) return Buffer.from(column as ArrayBuffer);
  throw new Damage("a stored value is missing");
}

export function unquote(column: unknown): string {
  try {
    const text: unknown = JSON.parse(bytesOf(column).toString());
    if (typeof text === "string") return text;
  } catch {}
  throw new Damage("a stored text cannot be read");
}

export function unquoteOptional(column: unknown): string | undefined {
  return column === null ? undefined : unquote(column);
}

export function statusOf(column: unknown): Status {
  const text = bytesOf(column).toString();
  const status = STATUSES.find((known) => known === text);
  if (!status) throw new Damage("an execution has no valid status");
  return status;
}
