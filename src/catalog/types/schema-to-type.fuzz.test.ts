import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardJson, awkwardText, fuzz, samples, spoiled } from "../../../test/support/fuzz.ts";
import { declareConnectors } from "./declarations.ts";
import { describeConnector, describeTool, signatureOf } from "./describe.ts";
import { connectorOf, refused } from "./fixtures/compile.ts";
import { schemaToTypeScript } from "./schema-to-type.ts";

const WORDS = ["a", "b", "*/", "@ts-ignore", "new", "readonly", "Array", "Promise", "valueOf", "查询", "ǅ", "𝒳", "·"];
const KINDS = ["object", "array", "string", "integer", "boolean", "null", "file"];
const PLACES = [
  "#",
  "#/$defs/a",
  "#/$defs/b",
  "#/components/schemas/a",
  "#/properties/a",
  "#/allOf/0",
  "#a",
  "b#",
  "%",
];

const text = awkwardText(WORDS, 3);
const key = fc.oneof(fc.constantFrom("a", "b"), text);
const one = (names: string[], value: fc.Arbitrary<unknown>) => fc.tuple(fc.constantFrom(...names), value);

const { schema } = fc.letrec((tie) => {
  const byName = fc.array(fc.tuple(key, tie("schema")), { maxLength: 3 }).map(Object.fromEntries);
  const place = fc.constantFrom(...PLACES);
  const keyword = fc.oneof(
    one(["$ref", "$ref", "$id", "$dynamicRef"], place),
    one(["type"], fc.oneof(fc.constantFrom(...KINDS), fc.subarray(KINDS))),
    one(["properties", "properties", "patternProperties", "$defs"], byName),
    one(["allOf", "anyOf", "oneOf", "prefixItems", "items"], fc.array(tie("schema"), { maxLength: 3 })),
    one(["items", "additionalProperties", "additionalItems", "if", "then", "else"], tie("schema")),
    one(["description", "title", "format", "pattern", "$anchor"], text),
    one(["const", "enum", "default", "examples", "minItems", "maxItems", "nullable", "readOnly"], awkwardJson(WORDS)),
    one(["required"], fc.array(key, { maxLength: 3 })),
    one(
      ["discriminator"],
      fc.record({ propertyName: key, mapping: fc.dictionary(key, fc.oneof(place, awkwardJson())) }),
    ),
    one(["x-instance"], fc.constantFrom("Map", "Set", "Date", "undefined")),
  );
  const keywords = fc.array(keyword, { minLength: 1, maxLength: 4 }).map(Object.fromEntries);
  const reference = place.map(($ref) => ({ $ref }));
  return { schema: fc.oneof({ maxDepth: 3 }, reference, { weight: 3, arbitrary: keywords }) };
});

const sound = fc.tuple(schema, schema, schema).map(([root, a, b]) => ({ ...(root as object), $defs: { a, b } }));
const document = fc.oneof(sound, spoiled(sound, WORDS));

const examples = fc.array(awkwardJson(WORDS), { maxLength: 2 });
const definition = fc.record({ name: text, description: text, input: document, output: schema, examples });

test("any JSON gives declarations that compile", { timeout: 0 }, () => {
  const types = samples(80, fc.tuple(document, text, fc.boolean())).map(([each, name, open], index) => {
    return `declare namespace N${index} {\n${schemaToTypeScript(each, name, { open })}}\n`;
  });
  const tools = samples(50, fc.tuple(definition, fc.boolean())).map(([tool, open], index) => {
    return declareConnectors([connectorOf(`c${index}`, [tool], { instructions: tool.description })], { open });
  });
  const lines = [...types, ...tools].join("").split("\n");
  const withLine = (error: string) => `${error}\n${lines[Number(/\((\d+),/.exec(error)?.[1]) - 1]}`;
  expect(refused(lines.join("\n")).map(withLine)).toEqual([]);
});

fuzz(
  "a description of any tool keeps its budget",
  60,
  fc.tuple(definition, fc.integer({ min: 200, max: 900 })),
  (each) => {
    const [defined, maxLength] = each;
    const described = connectorOf("c", [defined]);
    const [tool] = described.tools;
    expect(describeTool(described, tool, maxLength).text.length).toBeLessThanOrEqual(maxLength);
    expect(describeConnector(described, maxLength).text.length).toBeLessThanOrEqual(maxLength);
    expect(signatureOf(described, tool, maxLength).length).toBeLessThanOrEqual(maxLength);
  },
);
