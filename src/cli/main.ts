#!/usr/bin/env node
// Evaluates the script that scripts/build-command.mjs makes of start.ts, with the code that V8 compiled for it then.

// An `import` of one of Node's modules would load all that it otherwise loads on first use.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { Script } = process.getBuiltinModule("node:vm");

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

const filename = fileURLToPath(new URL("command.js", import.meta.url));
const cache = new URL("command.cache", import.meta.url);
// V8 ignores the code of another version of itself, and compiles the script as usual.
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const command = { exports: {} as typeof import("./start.ts") };
new Script(readFileSync(filename, "latin1"), { filename, cachedData }).runInThisContext()(
  command,
  (name: string) => libraries.get(name) ?? process.getBuiltinModule(name),
  host,
);

await command.exports.start(process.argv.slice(2), fileURLToPath(import.meta.url));
