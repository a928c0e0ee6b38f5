import type { Claims } from "../../catalog/connector.ts";

interface Pool {
  inFlight: number;
  /** The one call in flight is exclusive. */
  exclusive: boolean;
  maxParallel: number;
  /** The program has seen every settlement so far. */
  programIdle: boolean;
  /** A call whose outcome is unknown, or that waits for input, may still be running. */
  doubt: boolean;
}

export function isExclusive(claims: Claims): boolean {
  return !claims.readOnly && !claims.parallel;
}

/** Whether the call at the head of the queue may start now. Nothing behind it starts before it does. */
export function mayStart(claims: Claims, pool: Pool): boolean {
  if (pool.doubt || pool.exclusive) return false;
  // A settlement that the program has yet to see may end it, and then this write must not happen.
  if (!claims.readOnly && !pool.programIdle) return false;
  return pool.inFlight < (isExclusive(claims) ? 1 : pool.maxParallel);
}
