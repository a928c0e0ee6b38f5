import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { PawlError } from "../../errors.ts";

/** The file that `execvp` would run. */
export function findProgram(name: string, searchPath = "/usr/bin:/bin", cwd = "."): string | undefined {
  const folders = name.includes("/") ? ["."] : searchPath.split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function programNotFound(name: string): PawlError {
  return new PawlError("spawn_not_found", `There is no program ${JSON.stringify(name)} to run.`, {
    hint: "Install it, or give its full path.",
  });
}
