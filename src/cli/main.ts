#!/usr/bin/env node
// Runs the script that scripts/build-command.mjs makes of start.ts.
import { runScript } from "../loading/kept-code.ts";

const libraries = new Map<string, object>();

/** What a script cannot do by itself. */
const host = {
  url: import.meta.url,
  import: (specifier: string): Promise<object> => import(specifier),
  /** Imports libraries that the script is about to require. */
  async prepare(names: string[]): Promise<void> {
    const load = async (name: string) => libraries.set(name, { ...(await import(name)), __esModule: true });
    await Promise.all(names.filter((name) => !libraries.has(name)).map(load));
  },
};

const provide = (name: string): unknown => libraries.get(name) ?? process.getBuiltinModule(name);
const { start } = runScript(new URL("command.js", import.meta.url), provide, host) as typeof import("./start.ts");
await start(process.argv.slice(2), process.getBuiltinModule("node:url").fileURLToPath(import.meta.url));
