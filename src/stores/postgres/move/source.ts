import { PawlError } from "../../../errors.ts";
import { isKnownDead } from "../../../journal/owner.ts";
import type { Store } from "../../../journal/store.ts";
import { createAccess } from "../../sqlite/access.ts";
import { bytesOf, quote, unquote } from "../../sqlite/columns.ts";
import { type Connection, connect, type Transaction } from "../../sqlite/connection.ts";
import { openSqliteStore } from "../../sqlite/store.ts";
import { MOVES, parseSeal, SEAL_KEY, type Seal } from "./moved.ts";

/** A SQLite store that is being moved. */
export interface Source {
  store: Store;
  namespaces(): Promise<string[]>;
  /** Ends all writing, by any process, unless one is at work. Gives the seal, which continues an earlier one's move. */
  seal(wanted: Seal): Promise<Seal>;
  /** Allows writing again, unless another command has taken the move up. */
  unseal(seal: Seal): Promise<void>;
  close(): Promise<void>;
}

const BUSY_MS = 5000;
const PLACE = [quote(MOVES), quote(SEAL_KEY)];
const THE_SEAL = "FROM documents WHERE namespace = ? AND key = ?";

// Triggers also stop a process that opened the database before the move, and a Pawl that knows nothing of seals.
const TRIGGERS = ["executions", "batches", "leases", "documents"].flatMap((table) =>
  ["INSERT", "UPDATE", "DELETE"].map((verb) => ({ name: `sealed_${table}_${verb}`, event: `${verb} ON ${table}` })),
);
const REFUSAL = `SELECT RAISE(ABORT, 'it has been moved to PostgreSQL, so set "store" in the config and start again')`;

function sealIn({ first }: Transaction): Seal | undefined {
  const row = first(`SELECT CAST(value AS BLOB) ${THE_SEAL}`, PLACE);
  return row && parseSeal(bytesOf(row[0]).toString());
}

function lift(connection: Connection, { run }: Transaction): void {
  for (const { name } of TRIGGERS) connection.exec(`DROP TRIGGER IF EXISTS ${name}`);
  run(`DELETE ${THE_SEAL}`, PLACE);
}

function refuseLive(connection: Connection, path: string): void {
  const live = connection
    .all("SELECT CAST(owner AS BLOB) FROM leases WHERE ends_at > ?", [Date.now()])
    .map(([owner]) => unquote(owner))
    .filter((owner) => !isKnownDead(owner));
  if (live.length === 0) return;
  const processes = live.map((owner) => owner.split(".")[1] ?? owner).join(", ");
  throw new PawlError("store_in_use", `Pawl is at work on ${path}, in process ${processes}. Nothing was moved.`, {
    hint: 'Let its runs end or pause, stop any "pawl mcp" or "pawl serve" that uses this folder, and try again.',
  });
}

function seal(connection: Connection, transaction: Transaction, path: string, wanted: Seal): Seal {
  const earlier = sealIn(transaction);
  if (!earlier) refuseLive(connection, path);
  else if (earlier.target !== wanted.target) {
    throw new PawlError("store_moved", `${path} has already been given to another database, at ${earlier.label}.`, {
      hint: "Name that database to finish or check the move. To go on from there to another, use pg_dump.",
    });
  }
  const sealed = { ...wanted, move: earlier?.move ?? wanted.move };
  lift(connection, transaction);
  transaction.run("INSERT INTO documents VALUES (?, ?, 1, ?)", [...PLACE, Buffer.from(JSON.stringify(sealed))]);
  for (const { name, event } of TRIGGERS)
    connection.exec(`CREATE TRIGGER ${name} BEFORE ${event} BEGIN ${REFUSAL}; END`);
  return sealed;
}

export async function openSource(path: string): Promise<Source> {
  const store = await openSqliteStore(path);
  const connection = await connect(path);
  const access = createAccess(connection, path, BUSY_MS);
  // The seal must be on disk before the target commits.
  await access.read(() => connection.exec("PRAGMA synchronous = FULL"));
  return {
    store,
    namespaces: () =>
      access.read(() =>
        connection
          .all("SELECT DISTINCT CAST(namespace AS BLOB) FROM documents")
          .map(([namespace]) => unquote(namespace))
          .filter((namespace) => namespace !== MOVES),
      ),
    seal: (wanted) => access.write((transaction) => seal(connection, transaction, path, wanted)),
    unseal: ({ attempt }) =>
      access.write((transaction) => {
        if (sealIn(transaction)?.attempt === attempt) lift(connection, transaction);
      }),
    async close() {
      await Promise.all([access.close(), store.close()]);
    },
  };
}
