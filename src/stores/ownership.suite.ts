import { describe, expect, test } from "vitest";
import type { Setup } from "./store.suite.ts";

const LONG = 600_000;
const SHORT = 20;

export function describeOwnership(setup: Setup): void {
  /** "first" owns the executions "a" and "b"; "second" has a lease and owns nothing. */
  async function owned() {
    const parts = await setup();
    for (const owner of ["first", "second"]) await parts.store.renew(owner, LONG);
    for (const id of ["a", "b"]) await parts.create(id, { owner: "first" });
    return parts;
  }

  describe("ownership", () => {
    test("an execution cannot be taken from an owner whose lease lasts", async () => {
      const { store } = await owned();
      expect(await store.acquire("a", "second")).toBeUndefined();
      expect(await store.acquire("a", "second", "third")).toBeUndefined();
      expect(await store.get("a")).toMatchObject({ owner: "first", epoch: 1 });
    });

    test("an unknown execution cannot be acquired", async () => {
      const { store } = await owned();
      expect(await store.acquire("nothing", "second")).toBeUndefined();
    });

    test("replacing a dead owner fences its appends and its release", async () => {
      const { store } = await owned();
      expect(await store.acquire("a", "second", "first")).toBe(2);
      expect(await store.append("a", { records: ["stale"], ifEpoch: 1, ifLength: 1 })).toBe("fenced");
      await store.release("a", 1);
      expect(await store.append("a", { records: ["fresh"], ifEpoch: 2, ifLength: 1 })).toBe("appended");
      expect(await store.get("a")).toMatchObject({ owner: "second", epoch: 2, length: 2 });
    });

    test("an owner that acquires again gets a new epoch", async () => {
      const { store } = await owned();
      expect(await store.acquire("a", "first")).toBe(2);
      expect(await store.append("a", { records: ["stale"], ifEpoch: 1 })).toBe("fenced");
    });

    test("of several that would replace one owner, exactly one does", async () => {
      const { store } = await owned();
      const rivals = ["x", "y", "z"];
      for (const rival of rivals) await store.renew(rival, LONG);
      const epochs = await Promise.all(rivals.map((rival) => store.acquire("a", rival, "first")));
      expect(epochs.toSorted()).toEqual([2, undefined, undefined]);
      expect((await store.get("a"))?.owner).toBe(rivals[epochs.indexOf(2)]);
    });

    test("when a lease runs out its executions are free, but are still listed under their last owner", async () => {
      const { store, pass } = await owned();
      await store.renew("first", SHORT);
      await pass(SHORT + 1);
      expect(await store.acquire("a", "second")).toBe(2);
      expect(await store.list({ owner: "first", limit: 9 })).toMatchObject([{ id: "b", owner: undefined, epoch: 1 }]);
    });

    test("renewing a lease that ran out wins back only what nobody took", async () => {
      const { store, pass } = await owned();
      await store.renew("first", SHORT);
      await pass(SHORT + 1);
      await store.renew("second", LONG);
      await store.acquire("a", "second");
      await store.renew("first", LONG);
      expect(await store.list({ limit: 9 })).toMatchObject([{ owner: "first" }, { owner: "second" }]);
    });

    test("renewing a lease carries it past its first end", async () => {
      const { store, pass } = await owned();
      await store.renew("first", SHORT);
      await store.renew("first", LONG);
      await pass(SHORT + 1);
      expect(await store.acquire("a", "second")).toBeUndefined();
    });

    test("an owner with no lease holds nothing", async () => {
      const { store, create } = await setup();
      await create("a", { owner: "first" });
      expect(await store.get("a")).toMatchObject({ owner: undefined, epoch: 1 });
      expect(await store.acquire("a", "second")).toBe(2);
    });

    test("resigning frees all that an owner has, for good", async () => {
      const { store, create } = await owned();
      await create("c", { owner: "second" });
      await store.resign("first");
      await store.renew("first", LONG);
      expect(await store.list({ owner: "first", limit: 9 })).toEqual([]);
      expect((await store.list({ limit: 9 })).map(({ owner }) => owner)).toEqual(["second", undefined, undefined]);
    });

    test("a release frees one execution, and the epoch moves on when the next owner comes", async () => {
      const { store } = await owned();
      await store.release("a", 1);
      expect(await store.list({ limit: 9 })).toMatchObject([{ owner: "first" }, { owner: undefined, epoch: 1 }]);
      expect(await store.acquire("a", "second")).toBe(2);
    });

    test("an append can release, with or without records", async () => {
      const { store } = await owned();
      await store.append("a", { records: ["end"], ifEpoch: 1, release: true });
      await store.append("b", { records: [], ifEpoch: 1, release: true });
      expect(await store.list({ owner: "first", limit: 9 })).toEqual([]);
      expect(await store.acquire("b", "second")).toBe(2);
    });
  });
}
