import { expect, test } from "vitest";
import { Secrets } from "../../values/secrets.ts";
import { valueOfResult } from "./result.ts";

const text = (value) => ({ type: "text", text: value });
const image = { type: "image", data: "AAAA", mimeType: "image/png" };

test.each([
  ["structured content first", { content: [text("x")], structuredContent: { a: 1 } }, { a: 1 }],
  ["structured content that is falsy", { content: [text("x")], structuredContent: 0 }, 0],
  ["a lone text beside a null", { content: [text("x")], structuredContent: null }, "x"],
  ["a lone JSON array, parsed", { content: [text("\n [1]")] }, [1]],
  ["a lone number, as text", { content: [text("12")] }, "12"],
  ["text that only looks like JSON", { content: [text("[FILE] a")] }, "[FILE] a"],
  ["a lone image, as blocks", { content: [image] }, [image]],
  ["two texts, as blocks", { content: [text("a"), text("b")] }, [text("a"), text("b")]],
  ["no blocks for an empty result", {}, []],
])("a program gets %s", (_, result, value) => {
  expect(valueOfResult("t", result, new Secrets([]))).toEqual(value);
});

test("an error result throws its text and details, less any secret", () => {
  const result = {
    isError: true,
    content: [text("bad key-1"), image, text("sorry")],
    structuredContent: { k: "key-1" },
  };
  expect(() => valueOfResult("t", result, new Secrets(["Bearer key-1"]))).toThrow(
    expect.objectContaining({ code: "tool_error", message: "bad ***\nsorry", data: { details: { k: "***" } } }),
  );
});
