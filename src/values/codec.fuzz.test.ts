import fc from "fast-check";
import { expect } from "vitest";
import { awkwardText, fuzz, mutated, outcomeOf, spoiled } from "../../test/support/fuzz.ts";
import { decode, encode } from "./codec.ts";
import { toDisplayJson } from "./json.ts";
import { render, renderLog } from "./render.ts";

const VIEWS = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];
const WIDE_VIEWS = [Float32Array, Float64Array, BigInt64Array, BigUint64Array, DataView];
const WORDS = ["~", "~~", "v", "toJSON", "map", "set", "date", "error", "regexp", "bigint", "number", "Int32Array"];

const text = awkwardText(WORDS, 4);
const buffer = fc.array(fc.uint8Array({ minLength: 8, maxLength: 8 }), { maxLength: 2 }).map((words) => {
  return Uint8Array.from(Buffer.concat([Buffer.alloc(8, 1), ...words])).buffer;
});
const leaf = fc.oneof(
  fc.constantFrom(undefined, null, true, false, -0, Number.NaN, -Infinity, "x".repeat(600)),
  fc.double(),
  fc.bigInt(),
  fc.date(),
  text,
  buffer,
  fc.tuple(fc.constantFrom(...VIEWS, ...WIDE_VIEWS), buffer).map(([View, bytes]) => new View(bytes, 8)),
  fc.tuple(fc.constantFrom(Error, TypeError, URIError), text).map(([Type, message]) => new Type(message)),
  fc.tuple(text, text).map(([name, message]) => Object.defineProperty(new Error(message), "name", { value: name })),
  fc.tuple(fc.constantFrom("", "a/b", "\n", "[/]😀"), fc.subarray([..."dgimsuy"])).map(([source, flags]) => {
    return new RegExp(source, flags.join(""));
  }),
);
const { value } = fc.letrec((tie) => {
  const some = fc.array(tie("value"), { maxLength: 3 });
  const pairs = (key: fc.Arbitrary<unknown>) => fc.array(fc.tuple(key, tie("value")), { maxLength: 3 });
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      some,
      some.map((items) => new Set(items)),
      pairs(tie("value")).map((entries) => new Map(entries)),
      pairs(fc.oneof(fc.constantFrom("~", "v", "__proto__", "1"), text)).map(Object.fromEntries),
      tie("value").map((shared) => [shared, { again: shared }]),
    ),
  };
});

/** All that a value holds, in order, told without the codec. Throws for an object of any other class. */
function contents(item: unknown): unknown {
  if (typeof item !== "object" || item === null) return item;
  if (item instanceof Error) return ["Error", item.name, item.message];
  if (item instanceof Date || item instanceof RegExp) return [item.constructor.name, String(item), Number(item)];
  if (item instanceof ArrayBuffer) return ["ArrayBuffer", ...new Uint8Array(item)];
  if (ArrayBuffer.isView(item)) {
    return [item.constructor.name, ...new Uint8Array(item.buffer, item.byteOffset, item.byteLength)];
  }
  if (Array.isArray(item) || item instanceof Set || item instanceof Map) {
    return [item.constructor.name, ...Array.from(item, contents)];
  }
  if (Object.getPrototypeOf(item) !== Object.prototype) throw new Error("An object has a prototype of its own.");
  return ["Object", ...Object.entries(item).map(contents)];
}

fuzz(
  "every kind of value comes back unchanged, from one line that fits a limit of just its size",
  300,
  value,
  (sent) => {
    const line = encode(sent);
    expect(contents(decode(line))).toEqual(contents(sent));
    expect(line.includes("\n") || Buffer.from(line).toString() !== line).toBe(false);
    expect(encode(sent, Buffer.byteLength(line))).toBe(line);
    expect(() => encode(sent, Buffer.byteLength(line) - 1)).toThrow("more than the limit");
  },
);

const tagged = value.map((each) => encode([each, undefined]));
const damaged = fc.oneof(
  mutated(tagged, WORDS),
  spoiled(
    tagged.map((line) => JSON.parse(line.slice(1))),
    WORDS,
  ).map((json) => `~${JSON.stringify(json)}`),
  awkwardText(WORDS, 12),
);

fuzz("damaged text is undecodable or gives an ordinary value, and changes no prototype", 800, damaged, async (line) => {
  const { value: decoded, error } = await outcomeOf(() => decode(line));
  if (error) return expect(error).toMatchObject({ code: "undecodable" });
  expect(contents(decode(encode(decoded)))).toEqual(contents(decoded));
  expect(JSON.stringify(toDisplayJson(decoded))).toBeTypeOf("string");
  expect([Object, Array, Error].flatMap((type) => Object.keys(type.prototype))).toEqual([]);
});

const budgets = fc.tuple(value, fc.nat(200), fc.boolean(), awkwardText(["%s", "%d", "%i", "%j", "%o", "%%"]));

fuzz("a rendering keeps its budget, and a cut one is the start of the whole", 300, budgets, (each) => {
  const [shown, maxLength, multiline, format] = each;
  const whole = render(shown, { multiline });
  const cut = render(shown, { multiline, maxLength });
  expect(whole).not.toContain("[Unreadable]");
  expect(cut.length).toBeLessThanOrEqual(maxLength);
  if (whole.length <= maxLength) expect(cut).toBe(whole);
  // Which quotes a string gets depends on how much of it is read.
  const start = (line: string) => line.replace(/…( \[cut\])?$/, "").split(/['"]/)[0] as string;
  expect(whole.slice(0, start(cut).length)).toBe(start(cut));
  expect(renderLog([format, shown, shown], maxLength).length).toBeLessThanOrEqual(maxLength);
});
