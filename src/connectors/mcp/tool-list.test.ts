import { ProtocolError } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { collectTools } from "./tool-list.ts";

const names = async (fetchPage) => (await collectTools(async (cursor) => fetchPage(cursor))).map(({ name }) => name);

test("cursors that go round in a loop give each tool once", async () => {
  const next = { start: "a", a: "b", b: "a" };
  expect(await names((at = "start") => ({ tools: [{ name: at }], nextCursor: next[at] }))).toEqual(["start", "a", "b"]);
});

test("one cursor that keeps bringing new tools is followed", async () => {
  const pages = ["a", "b", "c"];
  expect(
    await names(() => ({ tools: [{ name: pages.shift() }], nextCursor: pages.length ? "more" : null })),
  ).toHaveLength(3);
});

test("a list with no end is refused", async () => {
  await expect(names((at = "0") => ({ tools: [], nextCursor: String(Number(at) + 1) }))).rejects.toThrow("2000 pages");
});

test("one malformed entry does not hide the others", async () => {
  expect(await names(() => ({ tools: [null, { name: 3 }, { name: "ok", inputSchema: 5 }], nextCursor: "" }))).toEqual([
    "ok",
  ]);
});

test("an empty cursor is followed, and ends the list where the server refuses it or starts again", async () => {
  const first = { tools: [{ name: "a" }], nextCursor: "" };
  const then = (second: () => unknown) => names((at) => (at === undefined ? first : second()));
  expect(await then(() => ({ tools: [{ name: "b" }] }))).toEqual(["a", "b"]);
  expect(await then(() => first)).toEqual(["a"]);
  expect(await then(() => Promise.reject(new ProtocolError(-32602, "Invalid cursor")))).toEqual(["a"]);
  await expect(then(() => Promise.reject(new Error("it was lost")))).rejects.toThrow("lost");
});
