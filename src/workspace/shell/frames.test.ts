import { expect, test } from "vitest";
import { splitFrames } from "./frames.ts";

test("frames are found wherever the stream is cut, and near misses pass as they are", () => {
  const long = `\x1fmark ${"x".repeat(600)}`;
  const stream = Buffer.from(`a\n\x1fma\x1fmark done 0\nb\x1f\x1fmark free\n\x1fmarx\n${long}`);
  for (let step = 1; step <= stream.length; step++) {
    let seen = "";
    const push = splitFrames("\x1fmark ", {
      bytes: (bytes) => {
        seen += bytes;
      },
      frame: (kind, payload) => {
        seen += `<${kind}:${payload}>`;
      },
    });
    for (let at = 0; at < stream.length; at += step) push(stream.subarray(at, at + step));
    expect(seen).toBe(`a\n\x1fma<done:0>b\x1f<free:>\x1fmarx\n${long}`);
  }
});
