// An `import` of one of Node's modules would load all that it otherwise loads on first use.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { Script } = process.getBuiltinModule("node:vm");

/**
 * Runs a script of scripts/kept-code.mjs with the code that V8 compiled for it in the build, and gives its exports.
 * Another version of V8 ignores that code, and compiles the script as usual.
 */
export function runScript(url: URL, require: (name: string) => unknown, host: { url: string }): unknown {
  const filename = fileURLToPath(url);
  const cachedData = existsSync(`${filename}.v8`) ? readFileSync(`${filename}.v8`) : undefined;
  const module = { exports: {} };
  new Script(readFileSync(filename, "latin1"), { filename, cachedData }).runInThisContext()(module, require, host);
  return module.exports;
}
