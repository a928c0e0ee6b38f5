import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connectorGlobals, identifiers, RESERVED_GLOBALS } from "./names.ts";

test("an identifier keeps itself, and any other name is respelt", () => {
  const kept = ["delete", "then", "constructor", "__proto__", "查询", "$a"];
  expect([...identifiers(kept).values()]).toEqual(kept);
  expect([...identifiers(["get-sum", "3d.view", ""]).values()]).toEqual(["get_sum", "_3d_view", "_"]);
});

test("names that collide get suffixes that other names do not change", () => {
  const three = identifiers(["a-b", "a.b", "a_b"]);
  expect(three.get("a_b")).toBe("a_b");
  expect(three.get("a-b")).toMatch(/^a_b_[0-9a-f]{6}$/);
  expect(identifiers(["a b", "a.b"]).get("a.b")).toBe(three.get("a.b"));
});

test("a name that takes another's suffixed spelling keeps it", () => {
  const taken = identifiers(["a-b", "a_b"]).get("a-b") as string;
  const chosen = identifiers(["a-b", "a_b", taken]);
  expect([chosen.get(taken), chosen.get("a-b")]).toEqual([taken, `${taken}_2`]);
});

test("any names get distinct globals that can be declared, whatever their order", () => {
  const unit = fc.constantFrom("a", "-", "_", ".", "3", "😀", "查", "input", "class");
  const sound = fc.property(fc.uniqueArray(fc.string({ unit, maxLength: 3 }), { maxLength: 40 }), (names) => {
    const globals = connectorGlobals(names);
    expect(connectorGlobals(names.toReversed())).toEqual(globals);
    expect(
      () => new Function(`"use strict"; let input${[...globals.values()].map((name) => `,${name}`).join("")}`),
    ).not.toThrow();
  });
  fc.assert(sound, { seed: 1 });
});

test("a connector never replaces a built-in, but may be named like a Node global", () => {
  const globals = connectorGlobals(["input", "Math", "codemode", "class", "fetch", "process", "fs", "require"]);
  expect([...globals.values()].join(" ")).toBe("input_ Math_ codemode_ class_ fetch process fs require");
  const standard: string[] = runInNewContext("Object.getOwnPropertyNames(globalThis)");
  expect(standard.filter((name) => name !== "WebAssembly" && !RESERVED_GLOBALS.has(name))).toHaveLength(0);
});
