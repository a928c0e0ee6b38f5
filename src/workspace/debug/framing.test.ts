import { expect, test } from "vitest";
import { createFrameReader, MAX_MESSAGE_BYTES } from "./framing.ts";

test("other headers, and a banner before the first, are passed over", () => {
  const got: object[] = [];
  createFrameReader((message) => got.push(message))(
    Buffer.from("Hello\ncontent-length: 2\r\nContent-Type: x\r\n\r\n{}"),
  );
  expect(got).toEqual([{}]);
});

test.each([
  [`Content-Length: ${MAX_MESSAGE_BYTES + 1}\r\n\r\n`, "over the limit"],
  ["Content-Length: 4\r\n\r\nnull", "not the Debug"],
  ["Content-Length: 1\r\n\r\n{", "not the Debug"],
  ["HTTP/1.1 400\r\n\r\n", "not the Debug"],
])("%j is refused at once", (text, words) => {
  expect(() => createFrameReader(() => {})(Buffer.from(text))).toThrow(words);
});
