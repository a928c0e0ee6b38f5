import type { StoredDocument } from "../journal/store.ts";

/** By UTF-16 code unit, which no locale or database collation changes. */
export function byKey(a: StoredDocument, b: StoredDocument): number {
  return a.key < b.key ? -1 : Number(a.key > b.key);
}
