import { describe, expect, test } from "vitest";
import type { CallContext } from "../../src/catalog/connector.ts";
import { createMemoryArtifactStore } from "../../src/stores/artifacts/memory.ts";
import { rig, write } from "./rig.ts";

const rows = Array.from({ length: 30_000 }, (_, n) => ({ n, "a/b": "x".repeat(30) }));
const CODE = "const { rows } = await t.big(); await t.write(rows); return rows";

function withArtifacts() {
  const artifacts = createMemoryArtifactStore();
  return { artifacts, ...rig({ artifacts, tools: { t: { big: { readOnly: true, run: () => ({ rows }) }, write } } }) };
}

describe("a value over 1 MB", () => {
  test("stays out of the journal, and is restored for a person and for replay", async () => {
    const { runtime, restart, store, sent } = withArtifacts();
    const { id } = await runtime.run(CODE);
    const next = await restart();
    expect((await next.show(id)).pending[0]?.args).toEqual(rows);
    expect((await next.approve(id)).result).toEqual(rows);
    expect(sent).toEqual(["t.big", "t.write"]);
    expect((await store.read(id)).join("").length).toBeLessThan(10_000);
    const { artifacts, calls } = await next.show(id);
    expect(artifacts.map((artifact) => artifact.name)).toEqual(["result", "1.result", "2.args", "2.result"]);
    expect(artifacts[1]).toMatchObject({
      preview: expect.stringMatching(/^\{"rows":\[/),
      bytes: JSON.stringify({ rows }).length,
    });
    expect(calls[0]?.result).toBeUndefined();
  });

  test("is read whole, by pointer or by range, and only through its execution", async () => {
    const { runtime } = withArtifacts();
    const { id } = await runtime.run("await t.big()");
    const hash = (await runtime.show(id)).artifacts[0]?.hash ?? "";
    expect((await runtime.artifact(id, hash.slice(0, 12))).value).toEqual({ rows });
    expect((await runtime.artifact(id, "1", { pointer: "/rows/5/a~1b", range: { end: 2 } })).value).toBe("xx");
    expect(await runtime.artifact(id, "1.result", { pointer: "/rows", range: { start: 29_999 } })).toEqual({
      value: rows.slice(-1),
      unit: "elements",
      total: 30_000,
    });
    await expect(runtime.artifact(id, "1", { pointer: "/rows/length" })).rejects.toMatchObject({
      hint: "/rows holds 30000 elements.",
    });
    await expect(runtime.artifact((await runtime.run("return 1")).id, hash)).rejects.toMatchObject({
      code: "not_found",
    });
  });

  test("that is damaged stops a decision with a clear error, and the execution resumes once it is mended", async () => {
    const { runtime, restart, artifacts } = withArtifacts();
    const [first, second] = [await runtime.run(CODE), await runtime.run(CODE)];
    const hash = (await runtime.show(first.id)).artifacts[0]?.hash ?? "";
    const text = (await artifacts.get(first.id, hash)) ?? "";
    await artifacts.put(first.id, hash, text.replace("x", "y"));
    await artifacts.remove(second.id);
    const next = await restart();
    await expect(next.approve(first.id)).rejects.toMatchObject({ code: "artifact_damaged" });
    await artifacts.put(first.id, hash, text);
    expect((await next.approve(first.id)).status).toBe("completed");
    expect((await next.show(second.id)).warnings.join()).toContain("is missing");
    expect((await next.cancel(second.id)).status).toBe("cancelled");
  });
});

test("a tool can save an artifact of its own", async () => {
  const run = (_args: unknown, { saveArtifact }: CallContext) => saveArtifact("output", "the whole text");
  const { runtime } = rig({ tools: { t: { save: { readOnly: true, run } } } });
  const { id, result } = await runtime.run("return t.save()");
  expect((await runtime.artifact(id, String(result), { range: { start: 4, end: 9 } })).value).toBe("whole");
});

describe("a result that must not be stored", () => {
  const CODE = "const { length } = await t.secret(); await t.write(length); return length";
  const tools = (secret: string) => ({
    t: { secret: { readOnly: true, replay: "reexecute" as const, run: () => secret }, write },
  });

  test("is in no journal, and replay reads it again", async () => {
    const { runtime, restart, store, sent } = rig({ tools: tools("hunter2") });
    const { id } = await runtime.run(CODE);
    expect((await (await restart()).approve(id)).result).toBe(7);
    expect((await store.read(id)).join()).not.toContain("hunter2");
    expect(sent).toEqual(["t.secret", "t.secret", "t.write"]);
  });

  test("fails the replay with its own code if it has changed", async () => {
    const { runtime, restart, sent } = rig({ tools: tools("hunter2") });
    const { id } = await runtime.run(CODE);
    expect((await (await restart({ tools: tools("hunter3") })).approve(id)).error?.code).toBe("result_changed");
    expect(sent).not.toContain("t.write");
  });
});

test("a revert reads what its call saved, also after a repair and once the first execution is gone", async () => {
  const restored: unknown[] = [];
  const save = {
    run: (_args: unknown, { saveArtifact }: CallContext) => saveArtifact("before", rows),
    revert: async (_args: unknown, hash: string, { readArtifact }: CallContext) =>
      restored.push(await readArtifact(hash)),
  };
  const { runtime } = rig({ artifacts: createMemoryArtifactStore(), tools: { t: { save } }, policy: { allow: ["*"] } });
  const { id } = await runtime.retry((await runtime.run("await t.save(); null.x")).id, "await t.save()");
  expect((await runtime.prune({ keepCount: 1 })).pruned).toHaveLength(1);
  expect([(await runtime.rollback(id)).status, restored]).toEqual(["rolled_back", [rows]]);
});
