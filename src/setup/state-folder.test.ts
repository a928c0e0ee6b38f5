import { chmodSync, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/project.ts";
import { prepareStateFolder } from "./state-folder.ts";

test("a folder that holds other files keeps its mode and is not hidden from git", () => {
  const home = scratchFolder();
  writeFile(join(home, "mine.txt"), "");
  chmodSync(home, 0o755);
  expect(statSync(prepareStateFolder(home)).mode & 0o777).toBe(0o600);
  expect([statSync(home).mode & 0o777, existsSync(join(home, ".gitignore"))]).toEqual([0o755, false]);
});

test("a file in the folder's place is refused", () => {
  expect(() => prepareStateFolder(writeFile(join(scratchFolder(), "file"), ""))).toThrow("Cannot keep state in");
});
