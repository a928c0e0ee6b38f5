import { describe, expect, test } from "vitest";
import type { Setup } from "./store.suite.ts";

export function describeDocuments(setup: Setup): void {
  describe("documents", () => {
    test("a document is written only over the expected version", async () => {
      const { store } = await setup();
      expect(await store.putDocument("n", "k", "early", 1)).toBe(false);
      expect(await store.getDocument("n", "k")).toBeUndefined();
      expect(await store.putDocument("n", "k", "", 0)).toBe(true);
      expect(await store.putDocument("n", "k", "stale", 0)).toBe(false);
      expect(await store.getDocument("n", "k")).toStrictEqual({ key: "k", value: "", version: 1 });
      expect(await store.putDocument("n", "k", "two\n\t🦀", 1)).toBe(true);
      expect(await store.putDocument("n", "k", "stale", 1)).toBe(false);
      expect(await store.getDocument("n", "k")).toStrictEqual({ key: "k", value: "two\n\t🦀", version: 2 });
    });

    test("of several writes over one version, exactly one is kept", async () => {
      const { store } = await setup();
      const values = ["x", "y", "z"];
      for (const version of [0, 1]) {
        const results = await Promise.all(values.map((value) => store.putDocument("n", "k", value, version)));
        expect(values.filter((_, at) => results[at])).toEqual([(await store.getDocument("n", "k"))?.value]);
      }
    });

    test("a document is removed only at the expected version, and is then absent", async () => {
      const { store } = await setup();
      expect(await store.removeDocument("n", "k", 0)).toBe(false);
      await store.putDocument("n", "k", "x", 0);
      expect(await store.removeDocument("n", "k", 2)).toBe(false);
      expect(await store.removeDocument("n", "k", 1)).toBe(true);
      expect(await store.listDocuments("n")).toEqual([]);
      expect(await store.putDocument("n", "k", "y", 0)).toBe(true);
    });

    test("namespaces are apart", async () => {
      const { store } = await setup();
      await store.putDocument("a", "b/c", "x", 0);
      await store.putDocument("a/b", "c", "y", 0);
      await store.putDocument("a\0", "b/c", "z", 0);
      expect(await store.listDocuments("a")).toEqual([{ key: "b/c", value: "x", version: 1 }]);
      expect(await store.getDocument("a/b", "b/c")).toBeUndefined();
    });

    test("keys may be any text, and are listed in order of code unit", async () => {
      const { store } = await setup();
      const keys = ["b", "a\0b", "B", "a", "", "\uffff", "🦀", "\ud800", "\ud801", "a b", 'a"', "10", "9", "__proto__"];
      for (const key of keys) expect(await store.putDocument("n", key, "x", 0)).toBe(true);
      expect((await store.listDocuments("n")).map(({ key }) => key)).toEqual(keys.toSorted());
    });
  });
}
