import fc from "fast-check";
import { expect, test } from "vitest";
import { createFrameReader, frame, MAX_MESSAGE_BYTES } from "./framing.ts";

test("messages survive being cut anywhere", () => {
  const messages = fc.array(fc.record({ text: fc.string({ unit: "binary" }) }, { noNullPrototype: true }));
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 90 }), (sent, size) => {
      const got: object[] = [];
      const take = createFrameReader((message) => got.push(message));
      const bytes = Buffer.concat(sent.map(frame));
      for (let at = 0; at < bytes.length; at += size) take(bytes.subarray(at, at + size));
      expect(got).toEqual(sent);
    }),
    { seed: 1 },
  );
});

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
