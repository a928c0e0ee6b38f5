import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { isKnownDead } from "../../journal/owner.ts";
import { execution, openForTest, temporaryPath } from "./fixtures/files.ts";

const near = (path: string) => fileURLToPath(new URL(path, import.meta.url));
let script: string;

beforeAll(async () => {
  // From here the bundle can find libsql.
  const cache = near("../../../node_modules/.cache");
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "pawl-store-"));
  script = join(folder, "other-process.mjs");
  const entryPoints = [near("fixtures/other-process.ts")];
  await build({ entryPoints, outfile: script, bundle: true, packages: "external", format: "esm", platform: "node" });
  return () => rmSync(folder, { recursive: true });
});

async function prepare(...args: string[]) {
  const child = spawn(process.execPath, [script, ...args], { stdio: ["ignore", "pipe", "inherit", "ipc"] });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const lines = createInterface(child.stdout as NodeJS.ReadableStream)[Symbol.asyncIterator]();
  const nextLine = async (): Promise<string | undefined> => (await lines.next()).value;
  expect(await nextLine()).toBe("ready");
  return { child, exited, nextLine, go: () => child.send("go") };
}

async function runTogether(job: string, path: string, names: string[]) {
  const others = await Promise.all(names.map((name) => prepare(job, path, name)));
  for (const other of others) other.go();
  for (const other of others) expect(await other.exited).toEqual([0, null]);
}

async function frozenWithLock(path: string) {
  const other = await prepare("holdLock", path);
  other.go();
  expect(await other.nextLine()).toBe("locked");
  other.child.kill("SIGSTOP");
  return other;
}

test("processes that open a new store at the same moment all get it", async () => {
  const path = temporaryPath();
  const names = ["a", "b", "c", "d", "e", "f"];
  await runTogether("introduce", path, names);
  const store = await openForTest(path);
  expect((await store.listDocuments("names")).map(({ key }) => key)).toEqual(names);
});

test("processes that race to compare and set lose no write and repeat none", async () => {
  const path = temporaryPath();
  const store = await openForTest(path);
  await store.create(execution("a", ["0 start"]));
  await runTogether("race", path, ["x", "y", "z"]);
  const records = await store.read("a");
  expect(records.map((record) => Number.parseInt(record, 10))).toEqual([...Array(121).keys()]);
  expect(records.filter((record) => record.endsWith("y"))).toHaveLength(40);
  expect(await store.getDocument("n", "count")).toMatchObject({ value: "120", version: 120 });
});

test("after kill -9 every acknowledged batch is there, none is torn, and the owner is known to be dead", async () => {
  const path = temporaryPath();
  const store = await openForTest(path);
  await store.create(execution("a", ["0", "1", "2"]));
  for (const batches of [1, 20, 300]) {
    const other = await prepare("appendForever", path);
    other.go();
    let acknowledged = 0;
    for (let seen = 1, line = await other.nextLine(); line; seen++, line = await other.nextLine()) {
      acknowledged = Number(line);
      if (seen === batches) other.child.kill("SIGKILL");
    }
    await other.exited;
    const records = await store.read("a");
    expect([acknowledged, acknowledged + 3]).toContain(records.length);
    expect(records.map(Number)).toEqual([...records.keys()]);
    expect(isKnownDead((await store.get("a"))?.owner ?? "")).toBe(true);
  }
});

test("while a stopped process holds the lock, writes fail as busy but opening and reading go on", async () => {
  const path = temporaryPath();
  await (await openForTest(path)).create(execution("a"));
  const other = await frozenWithLock(path);
  const store = await openForTest(path, { busyMs: 50 });
  await expect(store.append("a", { records: ["refused"], ifEpoch: 0, ifLength: 1 })).rejects.toMatchObject({
    code: "store_busy",
    hint: expect.stringContaining("stopped"),
  });
  await expect(store.renew("host", 1000)).rejects.toMatchObject({ code: "store_busy" });
  expect(await store.read("a")).toEqual(["start"]);

  other.child.kill("SIGKILL");
  await other.exited;
  await store.putDocument("n", "k", "later", 0);
  const witness = await openForTest(path);
  expect(await witness.getDocument("n", "k")).toMatchObject({ value: "later" });
  expect(await store.append("a", { records: ["kept"], ifEpoch: 0, ifLength: 1 })).toBe("appended");
  expect(await witness.read("a")).toEqual(["start", "kept"]);
});

test("writes wait for the lock without blocking the event loop, keep their order, and outlast close", async () => {
  const path = temporaryPath();
  const store = await openForTest(path, { busyMs: 50_000 });
  await store.create(execution("a"));
  const other = await frozenWithLock(path);
  const appends = [];
  for (let ifLength = 1; ifLength <= 5; ifLength++) {
    appends.push(store.append("a", { records: [String(ifLength)], ifEpoch: 0, ifLength }));
    await setImmediate();
  }
  expect(await store.read("a")).toEqual(["start"]);
  const closed = store.close();
  other.child.kill("SIGCONT");
  other.go();
  await closed;
  expect(await Promise.all(appends)).toEqual(Array(5).fill("appended"));
});

test("a subscriber hears of another process's write", async () => {
  const path = temporaryPath();
  const store = await openForTest(path);
  const heard = new Promise((resolve) => store.subscribe(() => resolve(store.listDocuments("names"))));
  await runTogether("introduce", path, ["other"]);
  expect(await heard).toMatchObject([{ key: "other" }]);
});

test("a subscription does not keep its process alive", async () => {
  const other = await prepare("subscribe", temporaryPath());
  other.go();
  expect(await other.exited).toEqual([0, null]);
});
