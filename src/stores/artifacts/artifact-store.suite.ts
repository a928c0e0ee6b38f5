import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import type { ArtifactStore } from "../../journal/artifact-store.ts";

export function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** What every `ArtifactStore` must do. `create` gives an empty one. */
export function describeArtifactStore(name: string, create: () => ArtifactStore): void {
  const hash = hashOf("one");

  describe(name, () => {
    test.each([
      ["empty text", ""],
      ["marks and line ends", "\ufeffnaïve 查询 🙂\r\n\0"],
      ["5 MB", "é".repeat(2_500_000)],
    ])("gives back %s exactly", async (_kind, text) => {
      const store = create();
      await store.put("a1", hashOf(text), text);
      expect((await store.get("a1", hashOf(text))) === text).toBe(true);
    });

    test("gives an artifact only through its own execution", async () => {
      const store = create();
      expect(await store.get("a1", hash)).toBeUndefined();
      await store.put("a1", hash, "one");
      expect(await store.get("b2", hash)).toBeUndefined();
      expect(await store.get("a1", hashOf("two"))).toBeUndefined();
    });

    test("storing again mends a damaged artifact", async () => {
      const store = create();
      await store.put("a1", hash, "damaged");
      await store.put("a1", hash, "one");
      expect(await store.get("a1", hash)).toBe("one");
    });

    test("a reader never sees part of an artifact that is being stored again", async () => {
      const store = create();
      const text = "x".repeat(2_000_000);
      await store.put("a1", hashOf(text), text);
      const rounds = Array.from({ length: 6 }, async () => {
        const [, read] = await Promise.all([store.put("a1", hashOf(text), text), store.get("a1", hashOf(text))]);
        return read?.length;
      });
      expect(new Set(await Promise.all(rounds))).toEqual(new Set([text.length]));
    });

    test("removes all of one execution's artifacts and no others, as often as asked", async () => {
      const store = create();
      await store.remove("a1");
      await Promise.all([store.put("a1", hash, "one"), store.put("a1", hashOf("two"), "two")]);
      await store.put("a12", hash, "one");
      await Promise.all([store.remove("a1"), store.remove("a1")]);
      expect([await store.get("a1", hash), await store.get("a1", hashOf("two"))]).toEqual([undefined, undefined]);
      expect(await store.get("a12", hash)).toBe("one");
      expect(await store.list()).toMatchObject([{ executionId: "a12" }]);
    });

    test("lists each execution once, with the time of its last artifact", async () => {
      const store = create();
      expect(await store.list()).toEqual([]);
      await store.put("a1", hash, "one");
      await store.put("a1", hashOf("two"), "two");
      expect(await store.list()).toEqual([{ executionId: "a1", updatedAt: expect.closeTo(Date.now(), -6) }]);
    });

    test.each(["", "..", "a/b", "A1", "a1\n", "a".repeat(300)])("refuses %j as an id or a hash", async (key) => {
      const store = create();
      const uses = [store.put(key, hash, ""), store.put("a1", key, ""), store.get("a1", key), store.remove(key)];
      const refusal = { status: "rejected", reason: { code: "store_damaged" } };
      expect(await Promise.allSettled(uses)).toMatchObject(uses.map(() => refusal));
      expect(await store.list()).toEqual([]);
    });
  });
}
