// The source is sealed before anything is copied, and the copy is one transaction. So wherever the move is cut off, a
// paused run can be decided in one place at most.
import { randomUUID } from "node:crypto";
import { addressOf } from "../address.ts";
import type { Query } from "../database.ts";
import { getDocument, putDocument } from "../documents.ts";
import { openDatabase } from "../store.ts";
import { type Copied, copyAll } from "./copy.ts";
import { MOVES } from "./moved.ts";
import { openSource, type Source } from "./source.ts";

export interface MoveReport extends Copied {
  /** The database's URL, without its password and options. */
  to: string;
  /** An earlier command finished this move, and these are its figures. */
  already: boolean;
}

/** "Move" in ASCII. */
const LOCK = 0x4d6f7665;
// Reading a large journal from SQLite leaves the transaction idle for longer than any other of Pawl's.
const BEGIN = `BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5min'; SELECT pg_advisory_xact_lock(${LOCK})`;

async function identityOf(query: Query): Promise<string> {
  await putDocument(query, MOVES, "identity", randomUUID(), 0);
  return String((await getDocument(query, MOVES, "identity"))?.value);
}

async function moveOn(query: Query, source: Source, artifacts: string, label: string): Promise<MoveReport> {
  const target = await identityOf(query);
  // With this lock held, any earlier attempt has either committed or never will.
  await query({ text: BEGIN });
  const seal = await source.seal({ move: randomUUID(), attempt: randomUUID(), target, label });
  const receipt = await getDocument(query, MOVES, seal.move);
  let copied: Copied;
  try {
    copied = receipt ? JSON.parse(receipt.value) : await copyAll(source, artifacts, query);
    if (!receipt) await putDocument(query, MOVES, seal.move, JSON.stringify(copied), 0);
  } catch (thrown) {
    if (!receipt) await source.unseal(seal);
    throw thrown;
  }
  // A commit that reports failure may have happened, so from here on the seal stays.
  await query({ text: "COMMIT" });
  return { to: label, already: receipt !== undefined, ...copied };
}

/** Moves a SQLite store and its folder of artifacts into PostgreSQL. Safe to run again, however it ended. */
export async function moveToPostgres(from: { database: string; artifacts: string }, url: string): Promise<MoveReport> {
  const address = addressOf(url);
  const source = await openSource(from.database);
  try {
    const database = await openDatabase(address, { connections: 1, timeoutMs: 60_000 });
    try {
      return await database.session((query) => moveOn(query, source, from.artifacts, address.label));
    } finally {
      await database.close();
    }
  } finally {
    await source.close();
  }
}
