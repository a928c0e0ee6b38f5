import { expect, test, vi } from "vitest";
import { ToolError } from "../../src/catalog/connector.ts";
import { systemClock } from "../../src/journal/clock.ts";
import { createMemoryArtifactStore } from "../../src/stores/artifacts/memory.ts";
import { createMemoryStore } from "../../src/stores/memory.ts";
import { gate, rig, write } from "./rig.ts";

function aging(automatic = false) {
  let offset = 0;
  const clock = { ...systemClock, now: () => Date.now() + offset };
  const slow = gate();
  const lost = { run: () => Promise.reject(new ToolError("lost", "no answer", { outcome: "unknown" })) };
  const artifacts = createMemoryArtifactStore();
  const made = rig({
    clock,
    artifacts,
    store: createMemoryStore({ clock }),
    tools: { t: { write, lost, slow: { readOnly: true, run: slow.run } } },
    policy: { allow: ["t.lost"] },
    retention: { automatic },
    limits: { wallMs: 1e12 },
  });
  const pass = (days: number): void => {
    offset += days * 86_400_000;
  };
  return { ...made, artifacts, slow, pass };
}

test("paused executions expire after 7 days, and finished ones go after 30, with their artifacts", async () => {
  const { runtime, pass, artifacts } = aging();
  const paused = await runtime.run("await t.write()");
  const done = await runtime.run('return "x".repeat(2e6)');
  pass(6);
  expect(await runtime.prune()).toEqual({ expired: [], pruned: [], kept: [], conversations: [] });
  pass(2);
  expect((await runtime.prune({ dryRun: true })).expired).toEqual([paused.id]);
  expect((await runtime.show(paused.id)).status).toBe("paused");
  await runtime.prune();
  expect(await runtime.show(paused.id)).toMatchObject({ status: "expired", pending: [] });
  pass(23);
  expect((await runtime.prune()).pruned).toEqual([done.id]);
  expect(await artifacts.list()).toEqual([]);
});

test("an abandoned execution expires, but no live one and none with an unknown outcome is touched", async () => {
  const { runtime, another, pass, slow } = aging();
  const leaving = another();
  const abandoned = leaving.run("await t.slow()").catch(() => {});
  await slow.reached;
  await Promise.all([leaving.close(), abandoned]);
  const unknown = [await runtime.run("await t.lost()"), await runtime.cancel((await runtime.run("await t.lost()")).id)];
  const live = runtime.run("await t.slow()");
  await vi.waitFor(async () => expect(await runtime.list()).toHaveLength(4), 30_000);
  pass(100);
  const report = await runtime.prune();
  expect([report.expired.length, report.pruned]).toEqual([1, []]);
  expect(report.kept.map(({ id }) => id).sort()).toEqual(unknown.map(({ id }) => id).sort());
  slow.open();
  expect((await live).status).toBe("completed");
});

test("a decision that comes after the expiry sends nothing", async () => {
  const { runtime, pass, sent } = aging();
  const { id } = await runtime.run("await t.write()");
  const other = await runtime.run("await t.write().catch(() => t.lost())");
  pass(8);
  expect((await runtime.reject(other.id, { continue: true })).status).toBe("expired");
  expect([(await runtime.approve(id)).status, sent]).toEqual(["expired", []]);
});

test("a count keeps the newest", async () => {
  const { runtime } = aging();
  const ids: string[] = [];
  for (let n = 0; n < 5; n++) ids.push((await runtime.run("return 1")).id);
  expect((await runtime.prune({ keepCount: 2 })).pruned).toEqual(ids.slice(0, 3));
});

test("housekeeping comes by itself after a run", async () => {
  const { runtime, pass } = aging(true);
  await runtime.run("return 1");
  await new Promise(setImmediate);
  pass(31);
  const { id } = await runtime.run("return 2");
  await vi.waitFor(async () => expect(await runtime.list()).toMatchObject([{ id }]), 30_000);
});

test("list filters by status, principal and time, and pages", async () => {
  const { runtime, pass } = aging();
  const old = await runtime.run("return 1", { principal: "a" });
  pass(1);
  const failed = await runtime.run("null.x", { principal: "b" });
  const ids = async (options: Parameters<typeof runtime.list>[0]) => (await runtime.list(options)).map(({ id }) => id);
  expect(await ids({ status: ["error"] })).toEqual([failed.id]);
  expect(await ids({ principal: "a" })).toEqual([old.id]);
  expect(await ids({ since: failed.createdAt })).toEqual([failed.id]);
  expect(await ids({ until: failed.createdAt })).toEqual([old.id]);
  expect(await ids({ after: failed.id })).toEqual([old.id]);
  await expect(ids({ since: "last week" })).rejects.toThrow("not a time");
});
