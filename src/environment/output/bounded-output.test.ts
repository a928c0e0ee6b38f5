import fc from "fast-check";
import { expect, test } from "vitest";
import { BoundedOutput } from "./bounded-output.ts";

test("output within the bounds is given whole, with bad bytes replaced and split characters joined", () => {
  const output = new BoundedOutput({ headBytes: 2, tailBytes: 2 });
  output.push(Uint8Array.of(0xff, 0xe2, 0x82));
  output.push(Uint8Array.of(0xac));
  expect([output.text(), output.whole(), output.truncated, output.omittedBytes]).toEqual(["�€", "�€", false, 0]);
});

test("however it arrives, long output is cut between characters and every byte is accounted for", () => {
  const size = fc.nat(24);
  const text = fc.string({ unit: fc.constantFrom("a", "b", "é", "€", "😀"), maxLength: 60, size: "max" });
  const property = fc.property(text, size, size, size, size, (text, headBytes, tailBytes, keepBytes, step) => {
    const bytes = Buffer.from(text);
    const output = new BoundedOutput({ headBytes, tailBytes, keepBytes });
    for (let at = 0; at < bytes.length; at += step + 1) output.push(bytes.subarray(at, at + step + 1));
    expect(output.truncated).toBe(bytes.length > headBytes + tailBytes);
    expect(text.startsWith(output.whole())).toBe(true);
    if (bytes.length <= keepBytes) expect(output.whole()).toBe(text);
    if (!output.truncated) return void expect(output.text()).toBe(text);
    const [head = "", note, tail = ""] = output.text().split("\n");
    expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
    expect(headBytes - Buffer.byteLength(head)).toBeOneOf([0, 1, 2, 3]);
    expect(tailBytes - Buffer.byteLength(tail)).toBeOneOf([0, 1, 2, 3]);
    expect(output.omittedBytes).toBe(bytes.length - Buffer.byteLength(head + tail));
    expect(note).toBe(`[${output.omittedBytes} bytes left out]`);
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
