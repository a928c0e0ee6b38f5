import { PawlError } from "../../../errors.ts";
import type { Store } from "../../../journal/store.ts";
import { Damage } from "../failures.ts";

/** Documents about moves. They belong to their own store, and are never copied. */
export const MOVES = "moves";
export const SEAL_KEY = "seal";

/** What a SQLite store holds once it has been given to PostgreSQL. */
export interface Seal {
  /** Names the move. The target gets a receipt under this name, in the same commit as the data. */
  move: string;
  /** Names the command that last took the move up. Only that one may lift the seal. */
  attempt: string;
  /** The target's identity, which is the same under any of its addresses. */
  target: string;
  label: string;
}

export function parseSeal(text: string): Seal {
  const { move, attempt, target, label } = JSON.parse(text);
  if ([move, attempt, target, label].every((field) => typeof field === "string"))
    return { move, attempt, target, label };
  throw new Damage("its record of a move cannot be read");
}

/** A sealed store still shows runs as paused that may have ended since, so it is not even read. */
export async function refuseMoved(store: Store, home: string): Promise<void> {
  const stored = await store.getDocument(MOVES, SEAL_KEY);
  if (!stored) return;
  throw new PawlError("store_moved", `The state in ${home} has been moved to ${parseSeal(stored.value).label}.`, {
    hint: 'Set "store" in the config to that database\'s URL. If "pawl migrate" was interrupted, run it again first.',
  });
}
