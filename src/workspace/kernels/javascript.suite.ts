import { expect, test } from "vitest";
import { JavaScriptKernel } from "./javascript.ts";
import { openKernel, type Place, PNG } from "./subject.suite.ts";

const PROJECT = {
  "node_modules/modern/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
  "node_modules/modern/main.js": "export default 1; export const two = 2; export const timer = () => setTimeout.name;",
  "node_modules/classic/index.js": "exports.three = 3;",
  "lib/four.mjs": "export const four = await 4;",
  ".env": "FROM_DOTENV=1",
};

export function javaScriptSuite(place: Place, interpreter: string): void {
  const open = () => openKernel(JavaScriptKernel, place, { files: PROJECT, interpreter });

  test("keeps its state, and gives the last expression's value and exactly what was printed", async () => {
    const { kernel, value } = open();
    const first = await kernel.eval("const x = 'é'; process.stdout.write('x'); console.error({ e: 1 })");
    expect(first).toMatchObject({ result: null, stdout: "x", stderr: "{ e: 1 }\n", error: null, fresh: true });
    expect(await value("\uFEFFlet y = 2\r\nx.repeat(y) // twice")).toBe("'éé'");
    expect(await value("{ y }")).toBe("{ y: 2 }");
    expect(await value("")).toBeNull();
  });

  test("ending an output stream, directly or by a pipeline, harms neither the cell nor the next", async () => {
    const { kernel } = open();
    const code = `await new Promise((done) => process.stdout.end("a", done)); process.stderr.end();
      await require("node:stream/promises").pipeline(["b"], process.stdout)`;
    expect(await kernel.eval(code, { timeoutMs: 5000 })).toMatchObject({ stdout: "ab", error: null });
    expect(await kernel.eval("console.log(1); console.error(2)")).toMatchObject({ stdout: "1\n", stderr: "2\n" });
  });

  test("__dirname is the root, so a path made from it can be required", async () => {
    expect(await open().value('require(require("path").join(__dirname, "node_modules/classic")).three')).toBe("3");
  });

  test("a name can be declared again, after a failure too, and older functions see the new one", async () => {
    const { value } = open();
    expect(await value("let a = nope")).toMatchObject({ name: "ReferenceError" });
    expect(await value("let a = 1; g(); function f() { return a } function g() { return f() } class C {}")).toBeNull();
    expect(await value("const a = 2; class C { n = 3 }; function f() { return -a }; [g(), new C().n, f.name]")).toBe(
      "[ -2, 3, 'f' ]",
    );
    await value(
      "const { p = 1, q: [r], ...s } = { q: [2], t: 3 }\nlet a\nfor (var i = 0; i < 4; i++) { var j = i }\nfor (var k of [5]);",
    );
    expect(await value("[p, r, s.t, a, i, j, k].join()")).toBe("'1,2,3,,4,3,5'");
  });

  test("top-level await works wherever it may stand", async () => {
    const { value } = open();
    const code = `let sum = 0
      await null
      async function* count() { try { yield 1; yield 2; yield 3 } finally { sum += 100 } }
      outer: for await (const n of count()) { if (n === 1) continue outer; sum += n; break }
      try { await Promise.reject(10) } catch (ten) { sum += ten }
      for await (var [m] of [Promise.resolve([1000])]) sum += m
      sum + await
        (async () => await 10000)()`;
    expect(await value(code)).toBe("11112");
    expect(await value("Promise.resolve(m)")).toBe("1000");
  });

  test("TypeScript runs with its types stripped", async () => {
    const { value } = open();
    await value("interface P { n: number }\nenum E { A = 4 }\nexport const p: P = { n: E.A }");
    expect(await value("new Set<number>([p.n, E.A]).size")).toBe("1");
  });

  test("the project's packages and files import, and a cell's names do not replace a library's globals", async () => {
    const { value } = open();
    await value(
      'import one, { two as deux, timer } from "modern"\nimport * as classic from "classic"\nimport { setTimeout } from "node:timers/promises"',
    );
    const code =
      'const path = await import("./lib/four.mjs");\n[one, deux, classic.three, require("classic").three, path.four, await setTimeout(1, 5)].join()';
    expect(await value(code)).toBe("'1,2,3,3,4,5'");
    expect(await value("const process = 0, Buffer = 0; setTimeout !== globalThis.setTimeout && timer()")).toBe(
      "'setTimeout'",
    );
    expect(await value('import { nope } from "modern"')).toMatchObject({ message: expect.stringContaining("nope") });
    expect(await value('import "./missing.js"')).toMatchObject({ message: expect.stringContaining("missing.js") });
    expect(await value("globalThis.process.env.FROM_DOTENV")).toBeNull();
  });

  test("an error names the cells' lines, and a syntax error runs nothing", async () => {
    const { kernel, value } = open();
    await value(
      "import {\n readFile } from 'node:fs/promises'\nlet x: number = 1\nfunction f() { throw new RangeError('far') }",
    );
    const { error } = await kernel.eval("await 0\nf(); 0");
    expect(error).toMatchObject({ name: "RangeError", message: "far" });
    expect(error?.traceback.match(/<cell \d>:\d/g)).toEqual(["<cell 1>:4", "<cell 2>:2"]);
    expect((await kernel.eval("\nawait readFile('missing')")).error?.traceback).toContain("<cell 3>:2");
    expect(await value('x = 2\n"open')).toMatchObject({
      name: "SyntaxError",
      traceback: expect.stringContaining("line 2"),
    });
    expect(await value("throw null")).toMatchObject({ message: "null" });
    expect(await value("x")).toBe("1");
  });

  test("an endless loop times out and the state is kept", async () => {
    const { kernel, value } = open();
    await value("x = 41");
    const looped = await kernel.eval("while (true) {}", { timeoutMs: 1000 });
    expect(looped).toMatchObject({ timedOut: true, error: { name: "Interrupted" } });
    expect(await value("x + 1")).toBe("42");
  });

  test.each([
    ["a loop after an await", "await new Promise((go) => setTimeout(go)); console.log(); for (;;) n++"],
    ["a loop that prints", "for (;;) console.log(n++)"],
    ["a loop of awaits", "console.log(); for (;;) { await null; n++ }"],
    ["a loop of timers", "for (;;) try { console.log(n++); await new Promise((go) => setTimeout(go)) } catch {}"],
    ["a promise that never settles", "console.log(); await new Promise(() => {})"],
    ["a child that blocks", "require('node:child_process').execSync('echo; exec sleep 99', { stdio: 'inherit' })"],
  ])("an interrupt stops %s for good", async (_, code) => {
    const { value, interrupted } = open();
    await value("let n = 0");
    const stopped = await interrupted(code);
    expect([stopped.error === null, stopped.stateLost]).toEqual([false, undefined]);
    expect(await value("const before = n; await new Promise((go) => setTimeout(go, 20)); n - before")).toBe("0");
  });

  test("input is empty, a child's output is captured, and no child gets the control channel", async () => {
    const { kernel, value } = open();
    expect(await value("require('node:fs').readFileSync(0, 'utf8')")).toBe("''");
    const code =
      "require('node:child_process').spawnSync('sh', ['-c', 'cat; true <&3 || echo ok'], { stdio: 'inherit' }).status";
    expect(await kernel.eval(code)).toMatchObject({ stdout: "ok\n", result: "0" });
  });

  test("an error that nothing catches is printed, and the kernel lives", async () => {
    const { kernel } = open();
    const code =
      "Promise.reject(new Error('one')); await new Promise((go) => setTimeout(() => { setTimeout(go, 5); throw new Error('two') })); 3";
    expect(await kernel.eval(code)).toMatchObject({ result: "3", stderr: expect.stringMatching(/one[\s\S]*two/) });
  });

  test("a flood keeps its head, its tail and an exact count", async () => {
    const { stdout } = await open().kernel.eval(
      "for (let n = 0; n < 20; n++) console.log('x'.repeat(999_999)); console.log('END')",
    );
    expect(stdout).toMatch(new RegExp(`^x+\\n\\[${20_000_004 - 32_768} bytes left out\\]\\nx+\\nEND\\n$`));
  });

  test("images come back as blocks", async () => {
    const { images } = await open().kernel.eval(`const png = Buffer.from("${PNG}", "base64"); display(png); png`);
    expect(images).toEqual(Array(2).fill({ type: "image", data: PNG, mimeType: "image/png" }));
  });

  test("a kernel that exits says that its state is gone, and the next cell works", async () => {
    const { kernel } = open();
    const died = await kernel.eval("let x = 1; console.log('bye'); process.exit(7)");
    expect(died).toMatchObject({
      stdout: "bye\n",
      stateLost: true,
      error: { message: expect.stringContaining("code 7") },
    });
    expect(await kernel.eval("typeof x")).toMatchObject({ result: "'undefined'", fresh: true });
  });
}
