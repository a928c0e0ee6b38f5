import type { IndexEntry, IndexQuery } from "../../journal/store.ts";
import { quote, statusOf, unquote, unquoteOptional } from "./columns.ts";
import type { Parameter, Query, Row } from "./database.ts";

const SELECT = `SELECT id, status, description, principal, created_at, updated_at, length, epoch,
    (SELECT owner FROM pawl.leases WHERE owner = executions.owner AND ends_at > statement_timestamp())
  FROM pawl.executions`;
const GET = { name: "pawl_get", text: `${SELECT} WHERE id = $1` };

function entryOf([id, status, description, principal, createdAt, updatedAt, length, epoch, owner]: Row): IndexEntry {
  return {
    id: unquote(id),
    status: statusOf(status),
    description: unquote(description),
    principal: unquoteOptional(principal),
    createdAt: Number(createdAt),
    updatedAt: Number(updatedAt),
    length: Number(length),
    epoch: Number(epoch),
    owner: unquoteOptional(owner),
  };
}

export async function getEntry(query: Query, id: string): Promise<IndexEntry | undefined> {
  return (await query(GET, [quote(id)])).rows.map(entryOf)[0];
}

/** Not prepared: the best index depends on the values. */
export async function listEntries(query: Query, wanted: IndexQuery): Promise<IndexEntry[]> {
  const { idPrefix, status, principal, owner, createdSince, createdBefore, updatedBefore, after, limit } = wanted;
  if (!(limit >= 1)) return [];
  const values: Parameter[] = [];
  const bind = (value: Parameter): string => `$${values.push(value)}`;
  const conditions = ["true"];
  if (idPrefix)
    conditions.push(
      `id LIKE ${bind(
        `${JSON.stringify(idPrefix)
          .slice(0, -1)
          .replace(/[\\%_]/g, "\\$&")}%`,
      )}`,
    );
  // Only an equality lets the index on the status give the order too.
  if (status) conditions.push(`status IN (${status.map(bind).join(", ") || "NULL"})`);
  if (principal !== undefined) {
    const name = bind(quote(principal));
    conditions.push(`left(principal, 200) = left(${name}, 200) AND principal = ${name}`);
  }
  if (owner !== undefined) conditions.push(`owner = ${bind(quote(owner))}`);
  if (createdSince !== undefined) conditions.push(`created_at >= ${bind(createdSince)}`);
  if (createdBefore !== undefined) conditions.push(`created_at < ${bind(createdBefore)}`);
  if (updatedBefore !== undefined) conditions.push(`updated_at < ${bind(updatedBefore)}`);
  if (after) {
    const time = bind(after.createdAt);
    const serial = `SELECT serial FROM pawl.executions WHERE id = ${bind(quote(after.id))} AND created_at = ${time}`;
    // If that entry has been removed, others of its millisecond may be listed twice, but none is missed.
    conditions.push(`(created_at, serial) < (${time}, coalesce((${serial}), ${Number.MAX_SAFE_INTEGER}))`);
  }
  const most = bind(Math.min(Math.floor(limit), Number.MAX_SAFE_INTEGER));
  const text = `${SELECT} WHERE ${conditions.join(" AND ")} ORDER BY created_at DESC, serial DESC LIMIT ${most}`;
  return (await query({ text }, values)).rows.map(entryOf);
}
