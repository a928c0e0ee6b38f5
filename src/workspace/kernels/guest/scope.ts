import { builtinModules } from "node:module";
import { runInThisContext } from "node:vm";
import { type Cell, SUPPORT } from "../protocol.ts";
import { type CellSupport, support } from "./support.ts";

/** Yields what it awaits, with the line. */
export type Steps = Generator<[unknown, number], unknown, unknown>;

/** Globals that libraries rely on. The modules that `-e` adds as globals are not among them. */
const standard = new Set(Object.getOwnPropertyNames(globalThis).filter((name) => !builtinModules.includes(name)));
for (const name of ["process", "console", "crypto"]) standard.add(name);

/** A cell's own `fetch` or `setTimeout` lives here, where only cells see it. */
const shadows: Record<string, unknown> = Object.create(null);
const declared = new Set<string>();

export function compile({ id, code, names = [] }: Cell): Steps {
  for (const name of names) {
    if (declared.has(name)) continue;
    declared.add(name);
    if (standard.has(name)) shadows[name] = Reflect.get(globalThis, name);
    else if (builtinModules.includes(name) || !(name in globalThis)) {
      Object.defineProperty(globalThis, name, { value: undefined, writable: true, configurable: true });
    }
  }
  // `with` slows every lookup within it, so only the cells that need it have it.
  const scope = Object.keys(shadows).some((name) => code.includes(name)) ? `with (${SUPPORT}Shadows) ` : "";
  const source = `(function (${SUPPORT}, ${SUPPORT}Shadows) { ${scope}return function* () {${code}\n}; })`;
  const make: (support: CellSupport, shadows: object) => () => Steps = runInThisContext(source, {
    filename: `<cell ${id}>`,
    displayErrors: false,
  });
  return make(support, shadows)();
}
