import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Transaction } from "./connection.ts";
import { execution, openForTest, temporaryPath } from "./fixtures/files.ts";
import { createGroupCommit, type Write } from "./group-commit.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

function watched(failCommit = (_names: string[]) => false) {
  const commits: string[][] = [];
  let names: string[] = [];
  const { submit } = createGroupCommit(async <T>({ work }: Write<T>) => {
    names = [];
    const result = work({} as Transaction);
    if (failCommit(names)) throw new Error("disk");
    commits.push(names);
    return result;
  });
  const write = (name: string) =>
    submit({
      writer: name[0],
      work() {
        if (name.endsWith("!")) throw new Error(name);
        names.push(name);
        return name;
      },
    }).catch((error) => `failed: ${error.message}`);
  return { commits, write };
}

test("an execution that is alone commits at once", () => {
  const { commits, write } = watched();
  for (const name of ["a1", "a2"]) write(name);
  vi.advanceTimersByTime(10);
  write("b1");
  expect(commits).toEqual([["a1"], ["a2"], ["b1"]]);
});

test("executions that write together share a commit, in order, and each gets its own result", async () => {
  const { commits, write } = watched();
  expect(await Promise.all(["a1", "b1", "c1", "a2"].map(write))).toEqual(["a1", "b1", "c1", "a2"]);
  expect(commits).toEqual([["a1"], ["b1", "c1", "a2"]]);
});

test("a fault in one write spares the others", async () => {
  const { commits, write } = watched();
  expect(await Promise.all(["a", "b", "c!", "d"].map(write))).toEqual(["a", "b", "failed: c!", "d"]);
  expect(commits).toEqual([["a"], ["b"], ["d"]]);
});

test("a failed commit fails all that were in it, and none is sent again", async () => {
  const { commits, write } = watched((names) => names.length > 1);
  expect(await Promise.all(["a", "b", "c"].map(write))).toEqual(["a", "failed: disk", "failed: disk"]);
  expect(commits).toEqual([["a"]]);
});

test("within a group each append is fenced by itself, and closing commits what has gathered", async () => {
  const path = temporaryPath();
  const store = await openForTest(path);
  const writes = [
    store.create(execution("a", ["a0"])),
    store.create(execution("b", ["b0"])),
    store.append("a", { records: ["stale"], ifEpoch: 7, ifLength: 1 }),
    store.append("b", { records: ["b1"], ifLength: 1 }),
    store.append("b", { records: ["late"], ifLength: 1 }),
  ];
  await store.close();
  expect(await Promise.all(writes)).toEqual([true, true, "fenced", "appended", "conflict"]);
  const reopened = await openForTest(path);
  expect([await reopened.read("a"), await reopened.read("b")]).toEqual([["a0"], ["b0", "b1"]]);
});
