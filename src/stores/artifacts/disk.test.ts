import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFile } from "../../../test/support/project.ts";
import { describeArtifactStore, hashOf } from "./artifact-store.suite.ts";
import { createDiskArtifactStore } from "./disk.ts";

const hash = hashOf("one");

describeArtifactStore("the disk artifact store", () => createDiskArtifactStore(join(scratchFolder(), "artifacts")));

test("it makes its folders at the first artifact, for their owner alone", async () => {
  const folder = join(scratchFolder(), "deep/artifacts");
  const store = createDiskArtifactStore(folder);
  await Promise.all([store.get("a1", hash), store.list(), store.remove("a1")]);
  expect(existsSync(folder)).toBe(false);
  await store.put("a1", hash, "one");
  const modes = ["", "a1", `a1/${hash}`].map((path) => statSync(join(folder, path)).mode & 0o777);
  expect(modes).toEqual([0o700, 0o700, 0o600]);
  expect(await createDiskArtifactStore(folder).get("a1", hash)).toBe("one");
});

test("a write that fails leaves no partial file", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "a1", hash), { recursive: true });
  await expect(createDiskArtifactStore(folder).put("a1", hash, "one")).rejects.toMatchObject({
    code: "store_unavailable",
    message: expect.stringContaining(folder),
  });
  expect(readdirSync(join(folder, "a1"))).toEqual([hash]);
});

test("it removes a draft that a crash left, and no file of anybody else's", async () => {
  const folder = scratchFolder();
  for (const name of [`2030/${hash}.ab.tmp`, "2030/report.pdf", "notes/todo.md", "cafe"]) {
    writeFile(join(folder, name), "");
  }
  const store = createDiskArtifactStore(folder);
  expect(await store.list()).toMatchObject([{ executionId: "2030" }]);
  await store.remove("2030");
  expect(readdirSync(join(folder, "2030"))).toEqual(["report.pdf"]);
});
