import { expect, test } from "vitest";
import { recordFromText } from "./record-text.ts";

test.each([
  '{"type":{"toString":1},"at":0}',
  '{"type":["cancel"],"at":0}',
  '{"type":"paused","at":0,"turns":1,"spentMs":2,"pending":null}',
])("%s is a damaged record", (text) => {
  expect(() => recordFromText(text)).toThrow(expect.objectContaining({ code: "store_damaged" }));
});
