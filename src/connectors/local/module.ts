import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { messageOf, PawlError } from "../../errors.ts";
import { inTime } from "../../waiting/promises.ts";
import { checkTools, MODULE_SHAPE } from "./check.ts";
import type { LocalTool } from "./tool.ts";

const LOAD_MS = 30_000;

/** Gives a Map because a promise would mistake an object with a tool named `then` for another promise. */
export async function loadTools(path: string): Promise<Map<string, LocalTool>> {
  const { default: exported } = await importModule(path);
  if (exported === undefined) {
    throw new PawlError("invalid_tool", `${path} has no default export`, { hint: MODULE_SHAPE });
  }
  // TypeScript's CommonJS output keeps the default export one level down.
  const compiled = typeof exported === "object" && exported !== null && "__esModule" in exported;
  return checkTools(compiled && "default" in exported ? exported.default : exported, path);
}

async function importModule(path: string): Promise<{ default?: unknown }> {
  if (!existsSync(path)) {
    throw new PawlError("invalid_tool", `The tool module ${path} does not exist`, {
      hint: 'Correct its path under "tools". A relative path starts at the config file.',
    });
  }
  const late = (): Error => new Error(`it was still loading after ${LOAD_MS / 1000} s`);
  try {
    return await inTime(import(pathToFileURL(path).href), LOAD_MS, late);
  } catch (cause) {
    const hint = /\.[cm]?ts$/.test(path)
      ? "Fix the module. Node loads TypeScript from version 22.18; on an older one, compile it to JavaScript."
      : `Run it with node to see where it fails: node ${JSON.stringify(path)}`;
    throw new PawlError("invalid_tool", `The tool module ${path} failed to load: ${messageOf(cause)}`, { hint, cause });
  }
}
