import { parseEnv } from "node:util";
import { messageOf } from "../errors.ts";
import type { KeyPath, Mistake, Origin } from "./mistake.ts";
import { absolute } from "./paths.ts";
import { readTextFile } from "./text-file.ts";
import { SECRET_FILE } from "./variables.ts";

/** The variables in a server's `envFile`, if it has one. */
export function readEnvFile(
  file: string | undefined,
  path: KeyPath,
  origin: Origin,
): { env: Record<string, string> } | Mistake | undefined {
  if (file === undefined) return undefined;
  try {
    return { env: parseEnv(readTextFile(absolute(origin.folder, file), SECRET_FILE)) as Record<string, string> };
  } catch (thrown) {
    const problem = `needs a file. ${messageOf(thrown).slice(0, -1)}`;
    return { path, problem, fix: "Write it, with one NAME=value a line." };
  }
}
