import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFile } from "../../../test/support/project.ts";
import { bodyOf, connect, json, only, serve } from "./fixtures/service.ts";

const YAML = `# A shop
openapi: 3.1.0
x-common: &common
  summary: Café
paths:
  /x:
    get:
      <<: *common
      operationId: op
      parameters:
        - { name: on, in: query, schema: { enum: [no, 2024-01-01] } }
`;
const parameters = [{ name: "on", in: "query", schema: { enum: ["no", "2024-01-01"] } }];
const JSON_TEXT = JSON.stringify(only("GET /x", { summary: "Café", parameters }), null, 2);
const referring = (ref: string) => only("POST /x", bodyOf("application/json", { $ref: ref }));

/** Writes the files, and gives the path of the first. */
function files(contents: Record<string, unknown>): string {
  const folder = scratchFolder();
  const raw = (value: unknown) =>
    typeof value === "string" || value instanceof Buffer ? value : JSON.stringify(value);
  return String(Object.entries(contents).map(([name, value]) => writeFile(join(folder, name), raw(value)))[0]);
}

test.each([
  ["YAML", YAML],
  ["YAML with a BOM and CRLF", `\ufeff${YAML.replaceAll("\n", "\r\n")}`],
  ["YAML in UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
  ["JSON with a BOM and CRLF", `\ufeff${JSON_TEXT.replaceAll("\n", "\r\n")}`],
  ["JSON with a comment and a trailing comma", `// A shop\n${JSON_TEXT.replace(/\n}$/, ",}")}`],
])("reads %s", async (_, content) => {
  const { description, input } = await connect({ spec: files({ spec: content }) }).tool();
  expect(description).toBe("Café\n\nGET /x");
  expect(input).toMatchObject({ properties: { query: { properties: { on: { enum: ["no", "2024-01-01"] } } } } });
});

const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");

test.each([
  ["an empty file", "", 'no "openapi" or "swagger" field'],
  ["a later version", "openapi: 4.0.0", "only 2.0 and 3.x"],
  ["broken JSON", '{\n"openapi": "3.0.0",\n"paths": {', "not valid JSON: CloseBraceExpected at line 3"],
  ["broken YAML", "openapi: 3.0.0\npaths: {}\npaths: {}", "at line 3"],
  ["aliases that multiply", `openapi: 3.0.0\na0: &a0 [x]\n${doubling}`, "aliases expand"],
  ["an anchor within itself", "openapi: 3.0.0\na: &a [*a]", "alias of itself"],
  ["endless nesting", `{"openapi":"3.0.0","a":${"[".repeat(5000)}${"]".repeat(5000)}}`, "nested more than"],
  ["a missing file of schemas", referring("gone.yaml"), "gone.yaml, but there is no such file"],
])("refuses %s, and names the cause", async (_, content, cause) => {
  await expect(connect({ spec: files({ spec: content }) }).list()).rejects.toThrow(cause);
});

test("reads the document at first use, and again after a failure", async () => {
  const spec = join(scratchFolder(), "later.yaml");
  const { list } = connect({ spec });
  await expect(list()).rejects.toMatchObject({ code: "connector_down" });
  writeFile(spec, YAML);
  expect((await list()).tools).toHaveLength(1);
});

test("follows references between files, in circles too, and notices a change in any of them", async () => {
  const operation = { operationId: "op", ...bodyOf("application/json", { $ref: "../my%20pet.yaml" }) };
  const spec = files({
    "api.json": {
      openapi: "3.0.0",
      paths: { "/x": { $ref: "paths/x.json" } },
      components: { Id: { type: "integer" } },
    },
    "paths/x.json": { post: { ...operation, example: { $ref: "no-such.json" } } },
    "my pet.yaml": 'properties:\n  default: { $ref: "api.json#/components/Id" }\n  parent: { $ref: "#" }',
  });
  const { faults, list } = connect({ spec });
  expect(await faults({ body: { parent: { default: "a" } } })).toEqual([
    "args.body.parent.default must be integer, not a string",
  ]);
  writeFile(join(spec, "../my pet.yaml"), "type: object");
  expect((await connect({ spec }).list()).schemaVersion).not.toBe((await list()).schemaVersion);
});

test("follows the $id and $anchor of a 3.1 schema", async () => {
  const properties = { a: { $ref: "#/$defs/a" }, b: { $ref: "#count" } };
  const Pet = { $id: "urn:shop:pet", properties, $defs: { a: { $anchor: "count", type: "integer" } } };
  const { faults } = connect({ spec: { ...referring("urn:shop:pet"), components: { schemas: { Pet } } } });
  expect(await faults({ body: { a: "x", b: "x" } })).toHaveLength(2);
});

test("a file refers outside its folder only as far as refRoot allows", async () => {
  const spec = files({ "api/a.json": referring("../pet.json"), "api/b.json": referring("link.json"), "pet.json": {} });
  symlinkSync("../pet.json", join(spec, "../link.json"));
  await expect(connect({ spec }).list()).rejects.toThrow("refRoot");
  await expect(connect({ spec: join(spec, "../b.json") }).list()).rejects.toThrow("refRoot");
  expect((await connect({ spec, refRoot: join(spec, "../..") }).list()).tools).toHaveLength(1);
});

test("a downloaded document has its server and references on its own origin, and no other", async () => {
  const other = await serve();
  const pages: Record<string, object> = {
    "/docs/api.json": { ...referring("pet.json"), servers: [{ url: "/v1" }] },
    "/docs/pet.json": { required: ["name"] },
    "/abroad.json": referring(`${other.url}/pet.json`),
    "/moved.json": referring("away"),
    "/local.json": referring(`file://${files({ "pet.json": {} })}`),
  };
  const { url, requests } = await serve((response, request) =>
    json(response, pages[request.url] ?? {}, request.url === "/away" ? 302 : 200, { location: other.url }),
  );
  const { faults, call } = connect({ spec: `${url}/docs/api.json` });
  expect(await faults({ body: {} })).toEqual(["args.body.name is required"]);
  await call({ body: { name: "a" } });
  expect(requests.at(-1)?.url).toBe("/v1/x");
  for (const page of ["abroad", "moved", "local"]) {
    await expect(connect({ spec: `${url}/${page}.json` }).list()).rejects.toThrow("another origin");
  }
  expect(other.requests).toEqual([]);
});

test("credentials go with the request for a document only if the service itself serves it", async () => {
  const { url, requests } = await serve((response) => json(response, only("GET /x")));
  for (const baseUrl of [url, (await serve()).url]) await connect({ spec: url, baseUrl, auth: { bearer: "t" } }).list();
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer t", undefined]);
});
