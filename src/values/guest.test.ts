import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { buildSync } from "esbuild";
import { QuickJS } from "quickjs-wasi";
import { expect, test } from "vitest";
import { encode } from "./codec.ts";
import { render } from "./render.ts";

const wasm = await WebAssembly.compile(
  readFileSync(createRequire(import.meta.url).resolve("quickjs-wasi/quickjs.wasm")),
);
const bundle = buildSync({
  stdin: { contents: 'export * from "./codec.ts"; export * from "./render.ts";', resolveDir: import.meta.dirname },
  bundle: true,
  globalName: "values",
  write: false,
}).outputFiles[0].text;

async function inGuest(code: string, beforeLoad = "") {
  const vm = await QuickJS.create({ wasm, maxStackSize: 512 * 1024 });
  try {
    return vm.evalCode(`${beforeLoad};${bundle};${code}`).toString();
  } finally {
    vm.dispose();
  }
}

const sample = {
  list: [1, undefined, -0, 2n ** 70n, "é😀\0\ud800", { "~": [null] }],
  map: new Map([[new Date(1), new Set([/a/gi])]]),
  bytes: Uint8Array.from({ length: 20_000 }, (_, index) => index),
  error: new RangeError("no"),
};
const text = encode(sample);
const decoded = `values.decode(${JSON.stringify(text)})`;

test.each([
  ["its own base64 methods", ""],
  ["btoa alone", "delete Uint8Array.prototype.toBase64"],
])("QuickJS with %s gives the same text as Node", async (_, beforeLoad) => {
  expect(await inGuest(`values.encode(${decoded})`, beforeLoad)).toBe(text);
});

test("QuickJS renders as Node does", async () => {
  expect(await inGuest(`values.render(${decoded})`)).toBe(render(sample));
});

test("QuickJS counts bytes as Node does", async () => {
  const code = `const fits = (n) => { try { return !!values.encode(${decoded}, n) } catch (e) { return e.code } };`;
  const size = Buffer.byteLength(text);
  expect(await inGuest(`${code} [fits(${size}), fits(${size - 1})].join()`)).toBe("true,too_large");
});

test("a program that redefines the built-ins does not change the codec", async () => {
  const vandal = `
    const broken = () => { throw new Error("redefined") };
    const types = [Object, Array, String, Map, Set, Date, RegExp, BigInt, Number, Uint8Array, Function];
    const holders = [JSON, Reflect, Math, Object.getPrototypeOf([].values()), Object.getPrototypeOf(new Map().keys())];
    const methods = [...holders, ...types, ...types.map((type) => type.prototype)].flatMap((holder) =>
      Reflect.ownKeys(holder)
        .filter((key) => typeof Object.getOwnPropertyDescriptor(holder, key).value === "function")
        .map((key) => ({ holder, key })));
    for (let i = 0; i < methods.length; i++) try { methods[i].holder[methods[i].key] = broken } catch {}
    for (let i = 0; i < types.length; i++) types[i].prototype.toJSON = broken;
    globalThis.Map = globalThis.Set = globalThis.Date = globalThis.JSON = globalThis.String = broken;`;
  const both = `values.encode(${decoded}) + values.encode({ "~": [1] })`;
  expect(await inGuest(`${vandal} ${both}`)).toBe(`${text}{"~":[1]}`);
});

test.each(["[v]", "({ v })", "new Map([[1, v]])"])("500 levels of %s fit the stack of QuickJS", async (wrap) => {
  const code = `let v = 1n; for (let i = 0; i < 500; i++) v = ${wrap}; const text = values.encode(v);`;
  expect(await inGuest(`${code} values.encode(values.decode(text)) === text`)).toBe("true");
});
