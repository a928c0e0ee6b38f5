import { messageOf, PawlError } from "../../errors.ts";

/** Primary result codes, from https://sqlite.org/rescode.html. */
const SQLITE = { busy: 5, ioError: 10, corrupt: 11, full: 13, protocol: 15, tooBig: 18, notADatabase: 26 };

function resultCode(thrown: unknown): number | undefined {
  const extended = typeof thrown === "object" && thrown !== null && "rawCode" in thrown ? thrown.rawCode : undefined;
  return typeof extended === "number" ? extended & 0xff : undefined;
}

export function systemCode(thrown: unknown): unknown {
  return typeof thrown === "object" && thrown !== null && "code" in thrown ? thrown.code : undefined;
}

/** Another connection is in the way, and nothing has been written. */
export function isBusy(thrown: unknown): boolean {
  const code = resultCode(thrown);
  return code === SQLITE.busy || code === SQLITE.protocol;
}

/** Stored data that Pawl cannot have written. */
export class Damage extends Error {}

export function storeFailure(path: string, cause: unknown): PawlError {
  if (cause instanceof PawlError) return cause;
  const code = resultCode(cause);
  if (isBusy(cause)) {
    return new PawlError("store_busy", `The store ${path} is busy: another process has kept it locked.`, {
      hint: "Try again. If it stays locked, look for a stopped Pawl process (Ctrl-Z, a debugger) or an open SQLite shell, and resume or end it.",
      cause,
    });
  }
  if (cause instanceof Damage || code === SQLITE.corrupt || code === SQLITE.notADatabase) {
    return new PawlError("store_damaged", `${path} is damaged or is not a Pawl database: ${messageOf(cause)}.`, {
      hint: "Restore it from a backup, or move it aside together with its -wal and -shm files to start an empty store.",
      cause,
    });
  }
  // Growing the shared-memory file is the one write for which SQLite does not report a full disk as such.
  if (code === SQLITE.full || ["ENOSPC", "EDQUOT", "SQLITE_IOERR_SHMSIZE"].includes(String(systemCode(cause)))) {
    return new PawlError("store_full", `The disk that holds ${path} is full.`, {
      hint: "Free some space on it, then try again. `pawl prune` makes room inside the store by dropping old executions.",
      cause,
    });
  }
  if (code === SQLITE.tooBig) {
    return new PawlError("store_too_large", `A value is larger than the 1 GB that the store ${path} can hold.`, {
      hint: "Keep large data in a file, and pass its path instead.",
      cause,
    });
  }
  return new PawlError("store_unavailable", `The store ${path} cannot be used: ${messageOf(cause)}.`, {
    hint:
      code === SQLITE.ioError
        ? "Check that its disk is local and healthy, and that no quota or file size limit has been reached."
        : "Check that you may write to this file and its folder, or set PAWL_HOME to another folder.",
    cause,
  });
}
