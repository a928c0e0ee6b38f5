import { chmodSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, PawlError } from "../errors.ts";

export const STATE_FOLDER_NAME = ".pawl";

/** All that Pawl keeps in a state folder. Where the folder itself cannot be hidden from the workspace, these are. */
export const STATE_ENTRIES = [
  "pawl.db",
  "pawl.db-wal",
  "pawl.db-shm",
  "artifacts",
  "own-store-artifacts",
  "logins",
  "token",
  "tokens",
] as const;

export function statePath(home: string, entry: (typeof STATE_ENTRIES)[number]): string {
  return join(home, entry);
}

/**
 * Makes the folder owner-only and self-ignoring. A folder of another name that already holds files is somebody's own,
 * so its mode and its standing in git are left alone.
 */
export function prepareFolder(home: string): void {
  inStateFolder(home, () => {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    if (basename(home) === STATE_FOLDER_NAME || readdirSync(home).length === 0) {
      unless("EPERM", () => chmodSync(home, 0o700));
      unless("EEXIST", () => writeFileSync(join(home, ".gitignore"), "*\n", { flag: "wx" }));
    }
  });
}

/** Prepares the folder and its database, and returns the path of the database. */
export function prepareStateFolder(home: string): string {
  const database = statePath(home, "pawl.db");
  prepareFolder(home);
  // SQLite gives its side files the mode of this one.
  inStateFolder(home, () => unless("EEXIST", () => writeFileSync(database, "", { flag: "wx", mode: 0o600 })));
  return database;
}

function inStateFolder(home: string, action: () => void): void {
  try {
    action();
  } catch (cause) {
    throw new PawlError("invalid_config", `Cannot keep state in ${home}: ${messageOf(cause)}`, {
      hint: "Set PAWL_HOME to a folder that you can write to.",
      cause,
    });
  }
}

function unless(harmlessCode: string, action: () => void): void {
  try {
    action();
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code !== harmlessCode) throw thrown;
  }
}
