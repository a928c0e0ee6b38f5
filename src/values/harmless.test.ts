import { expect, test } from "vitest";
import { harmless, harmlessLine } from "./harmless.ts";

test("characters that steer a terminal or hide text become visible", () => {
  expect(harmless("\x1b[2J\0\x7f\x9b\rx\u202e\u2066\u{e0041}\ud800")).toBe(
    "\\x1b[2J\\x00\\x7f\\x9b\\rx\\u202e\\u2066\\u{e0041}\\ud800",
  );
});

test("ordinary writing is unchanged", () => {
  const text = "a\tb\n查询 שלום می\u200cروم 👩\u200d💻 ❤\ufe0f C:\\new";
  expect(harmless(text)).toBe(text);
});

test("CRLF is one line break, and a line shows its breaks", () => {
  expect(harmless("a\r\nb")).toBe("a\nb");
  expect(harmlessLine("a\r\nb\nc\u2028")).toBe("a\\nb\\nc\\u2028");
});
