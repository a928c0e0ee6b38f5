/** The built-in types that declarations mention, which no named type may hide. */
const BUILT_IN = "Array ArrayBuffer ArrayBufferView Date Error Function Map Promise Record RegExp Set Uint8Array";
const MAX_NAME = 80;

/** Has no `_` or `$`: those are left to tell a tool's own types, and Pawl's, from a connector's shared ones. */
export function pascalCase(text: string): string {
  const words = text.slice(-4 * MAX_NAME).match(/(?:(?=\p{ID_Continue})[\p{L}\p{M}\p{Nd}])+/gu) ?? ["Type"];
  const letters = [...words.map((word) => word.replace(/^[a-z]/, (first) => first.toUpperCase())).join("")];
  const name = letters.slice(-MAX_NAME).join("");
  return /^(?![a-z])\p{ID_Start}/u.test(name) ? name : `T${name}`;
}

/** Hands out distinct type names. The same requests in the same order get the same names. */
export class TypeNames {
  readonly #uses = new Map<string, number>(BUILT_IN.split(" ").map((name) => [name, 1]));

  claim(wanted: string): string {
    let count = this.#uses.get(wanted) ?? 0;
    let name = wanted;
    while (this.#uses.has(name)) name = `${wanted}${++count}`;
    this.#uses.set(name, 1).set(wanted, Math.max(count, 1));
    return name;
  }
}
