import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/project.ts";
import { readEnvFile } from "./env-file.ts";

function read(text: string) {
  const folder = scratchFolder();
  return readEnvFile(writeFile(join(folder, ".env"), text), [], { folder, locate: () => "" });
}

test.each([
  ["A=1\n  \nB=2", { A: "1", B: "2" }],
  ["A=1\n#B=2", { A: "1" }],
  ["\texport  A\t=\ta#b # why\nA2=", { A: "a#b", A2: "" }],
  ['A="C:\\new\\"\nB=" # \\"b\\"\\n"', { A: "C:\\new\\", B: ' # "b"\n' }],
])("%j gives its variables", (text, env) => {
  expect(read(text)).toEqual({ env });
});

test.each(["hunter2", "=hunter2", 'B="hunter2', "B='a' hunter2", "B=hunter2\0"])(
  "the line %j is named, and not quoted",
  (line) => {
    const mistake = read(`A=1\n${line}\nC=3\n`);
    expect(mistake).toMatchObject({ problem: expect.stringContaining(".env:2 is not NAME=value") });
    expect(JSON.stringify(mistake)).not.toContain("hunter2");
  },
);
