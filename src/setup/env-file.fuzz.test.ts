import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect } from "vitest";
import { fuzz, mutated, savedAs } from "../../test/support/fuzz.ts";
import { writeFile } from "../../test/support/project.ts";
import { readEnvFile } from "./env-file.ts";

const folder = mkdtempSync(join(tmpdir(), "pawl-"));
afterAll(() => rmSync(folder, { recursive: true }));

const read = (bytes: Buffer) => readEnvFile(writeFile(join(folder, ".env"), bytes), [], { folder, locate: () => "" });

const VALUES: [written: string, value: string][] = [
  ["", ""],
  ["é=1 2", "é=1 2"],
  ["a#b", "a#b"],
  ["C:\\new", "C:\\new"],
  ["it's", "it's"],
  ['" # a "', " # a "],
  ['"a\\nb \\"c\\""', 'a\nb "c"'],
  ['"C:\\dir\\"', "C:\\dir\\"],
  ["'a\\n\nB=\"2\"'", 'a\\n\nB="2"'],
  ["`a'b`", "a'b"],
];

const line = fc.record({
  before: fc.constantFrom("", "\n", "  \n", "# X=1\n", "\t# it's\n", " ", "\t", "export ", "export  "),
  equals: fc.constantFrom("=", " = ", "\t=\t"),
  value: fc.constantFrom(...VALUES),
  after: fc.constantFrom("", " ", "\t", " # why"),
});
const files = fc.tuple(fc.array(line, { maxLength: 5 }), fc.constantFrom("", "\n", "\n#Y=1")).map(([lines, end]) => ({
  text:
    lines.map(({ before, equals, value, after }, n) => `${before}V${n}${equals}${value[0]}${after}`).join("\n") + end,
  env: Object.fromEntries(lines.map(({ value }, n) => [`V${n}`, value[1]])),
}));

fuzz("every variable is read, however the file is laid out", 150, fc.tuple(files, savedAs), ([{ text, env }, save]) => {
  expect(read(save(text))).toEqual({ env });
});

const damaged = mutated(files.map(({ text }) => text));

fuzz("a damaged file is refused by name, or gives what a process can take", 200, damaged, (text) => {
  const result = read(Buffer.from(text)) ?? expect.unreachable();
  if (!("env" in result)) return expect(result.problem).toContain(".env");
  for (const [name, value] of Object.entries(result.env)) expect(`${name}=${value}`).toMatch(/^[\w.-]+=[^\0]*$/);
});
