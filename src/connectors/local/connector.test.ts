import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { ANYONE, callContext, connectorSuite, rejection } from "../../catalog/connector.suite.ts";
import { createLocalConnector } from "./connector.ts";

function moduleFile(text, name = "my tools.mjs") {
  const folder = mkdtempSync(join(tmpdir(), "pawl-local-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

connectorSuite("an object of tools", () => {
  let hangs = 0;
  const connector = createLocalConnector("t", {
    echo: { readOnly: true, run: (args) => args },
    fail: { run: () => Promise.reject(new Error("no")) },
    hang: {
      run: (_, { signal }) =>
        new Promise((_resolve, reject) => {
          hangs++;
          signal.addEventListener("abort", () => reject(signal.reason));
        }),
    },
  });
  return { connector, echo: (text) => ["echo", { text }], fail: ["fail", {}], hang: ["hang", {}], hangs: () => hangs };
});

test("a Standard Schema checks the arguments, describes them, and gives run and revert the parsed value", async () => {
  const reverted = [];
  const connector = createLocalConnector("t", {
    send: {
      input: z.object({ to: z.array(z.string()), copies: z.number().default(1), at: z.date().optional() }),
      output: z.object({ id: z.number() }),
      run: (args) => args,
      revert: (args, result) => reverted.push(args, result),
    },
  });
  const [tool] = (await connector.list(ANYONE)).tools;
  expect(tool).toMatchObject({
    revertible: true,
    input: { required: ["to"], properties: { copies: { type: "number" } } },
    output: { required: ["id"] },
  });
  expect(await tool.validate({ to: ["a"] })).toEqual([]);
  expect(await tool.validate({ to: [1] })).toEqual([expect.stringMatching(/^args\.to\[0\]: .*string/)]);
  expect(await connector.call("send", { to: [] }, callContext())).toEqual({ to: [], copies: 1 });
  await expect(connector.call("send", {}, callContext())).rejects.toMatchObject({ code: "invalid_arguments" });
  await connector.revert("send", { to: [] }, 7, callContext());
  expect(reverted).toEqual([{ to: [], copies: 1 }, 7]);
});

test("a JSON Schema and the claims are listed as written", async () => {
  const written = {
    description: "d",
    input: { type: "object" },
    readOnly: true,
    openWorld: false,
    replay: "reexecute",
  };
  const connector = createLocalConnector("t", { get: { ...written, run() {} } });
  expect((await connector.list(ANYONE)).tools).toEqual([{ name: "get", ...written }]);
});

test("tools may be named after the members of objects and promises", async () => {
  const names = ["constructor", "then", "toString", "run", "__proto__"];
  const path = moduleFile(`export default { ${names.map((name) => `${name}: { run: () => "${name}" }`)} };`);
  const computed = Object.fromEntries(names.map((name) => [name, { run: () => name }]));
  for (const connector of [createLocalConnector("t", path), createLocalConnector("t", computed)]) {
    expect((await connector.list(ANYONE)).tools.map(({ name }) => name)).toEqual(names);
    for (const name of names) expect(await connector.call(name, {}, callContext())).toBe(name);
  }
});

test("a thrown error keeps its code", async () => {
  const connector = createLocalConnector("t", { read: { run: () => readFileSync(`${moduleFile("")}.absent`) } });
  await expect(connector.call("read", {}, callContext())).rejects.toMatchObject({ code: "ENOENT" });
});

test.each([
  ["with a BOM and CRLF", "t.mjs", "\ufeff// tools\r\nexport default {\r\n  one: { run: () => 1 },\r\n};\r\n"],
  ["in CommonJS", "t.cjs", "module.exports = { one: { run: () => 1 } };"],
  ["compiled to CommonJS", "t.cjs", "exports.__esModule = true; exports.default = { one: { run: () => 1 } };"],
])("a module %s loads", async (_, name, text) => {
  expect(await createLocalConnector("t", moduleFile(text, name)).call("one", {}, callContext())).toBe(1);
});

test.each([
  ["export const a = {};", "has no default export", "export default"],
  ["export default [];", "object of tools", "export default"],
  ["export default { run() {} };", "one tool with no name", "greet"],
  ['throw new Error("boom");', "failed to load: boom", "node "],
  ["export default { pay() {} };", '"pay" is a bare function', "run:"],
  ["export default { pay: { execute() {} } };", '"pay" has no run', 'Rename "execute"'],
  ['export default { pay: { run() {}, readOnly: "no" } };', '"pay" has a readOnly', "readOnly: true"],
  ["export default { pay: { run() {}, inputSchema: {} } };", '"pay" has an inputSchema', 'to "input"'],
  ['export default { pay: { run() {}, replay: "reexecute" } };', "is not readOnly", "remove replay"],
])("the module `%s` is refused with its path and the fix", async (text, fault, fix) => {
  const path = moduleFile(text, "tools.mjs");
  const error = await rejection(createLocalConnector("t", path).list(ANYONE));
  expect(error).toMatchObject({ code: "invalid_tool", message: expect.stringContaining(fault) });
  expect(error.message).toContain(path);
  expect(error.hint).toContain(fix);
});

test("a bare zod shape is refused rather than read as a schema that allows anything", async () => {
  const connector = createLocalConnector("t", { pay: { input: { to: z.string() }, run() {} } });
  expect((await rejection(connector.list(ANYONE))).hint).toContain("z.object");
});

test("a module that is missing is found once it is there", async () => {
  const path = `${moduleFile("", "t")}.mjs`;
  const connector = createLocalConnector("t", path);
  await expect(connector.list(ANYONE)).rejects.toThrow("does not exist");
  writeFileSync(path, "export default { one: { run() {} } };");
  expect((await connector.list(ANYONE)).tools).toHaveLength(1);
});
