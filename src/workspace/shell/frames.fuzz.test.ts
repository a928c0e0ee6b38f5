import fc from "fast-check";
import { expect } from "vitest";
import { awkwardBytes, chunkSizes, chunksOf, fuzz } from "../../../test/support/fuzz.ts";
import { splitFrames } from "./frames.ts";

const PREFIX = "\x1fmark ";
const streams = awkwardBytes([PREFIX, `${PREFIX}done `, "\x1f", "\x1fma", "\n", "x".repeat(250)]);

fuzz(
  "only short lines with the prefix are frames, wherever the cuts fall",
  300,
  fc.tuple(streams, chunkSizes),
  (each) => {
    // The last line end settles whatever is still held.
    const bytes = Buffer.concat([each[0], Buffer.from("\n")]);
    let seen = "";
    const push = splitFrames(PREFIX, {
      bytes: (output) => (seen += output.toString("latin1")),
      frame: (kind, payload) => (seen += `<${kind}|${payload.toString("latin1")}>`),
    });
    for (const chunk of chunksOf(bytes, each[1])) push(chunk);
    const frames = new RegExp(`${PREFIX}(?=[^\\n]{0,${511 - PREFIX.length}}\\n)([^ \\n]*) ?([^\\n]*)\\n`, "g");
    expect(seen).toBe(bytes.toString("latin1").replace(frames, "<$1|$2>"));
  },
);
