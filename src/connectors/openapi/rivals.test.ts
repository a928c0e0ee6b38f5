import { expect, test } from "vitest";
import { callContext } from "../../catalog/connector.suite.ts";
import { bodyOf, documentOf, only, service } from "./fixtures/service.ts";

const text = { type: "string" };
const query = (name, schema: object = text) => ({ name, in: "query", schema });
const filter = query("filter", { type: "object" });
const refusedFor = (words) => [expect.stringContaining(words)];

test("a path value cannot make the URL of a more literal route with the same method", async () => {
  const { faults, sent, connector, requests } = await service(
    documentOf({
      "/orders/{id}": { get: { operationId: "op" } },
      "/orders/export/": { get: { operationId: "all" } },
      "/orders/{id}:cancel": { get: {} },
      "/orders/{id}/card": { get: {} },
      "/orders/import": { post: {} },
      "/{kind}/7": { get: { operationId: "seventh" } },
    }),
  );
  for (const id of ["export", "EXPORT", ["export"], "1:cancel", "1/card"]) {
    await expect(connector.call("op", { path: { id } }, callContext())).rejects.toThrow("another operation");
  }
  expect(await faults({ path: { id: "export" } })).toEqual(refusedFor("another operation"));
  expect(await faults({ path: { kind: "orders" } }, "seventh")).toEqual(refusedFor("another operation"));
  expect(requests).toEqual([]);
  for (const id of ["import", "exports", "7", "a/b"]) {
    expect((await sent({ path: { id } })).url).toBe(`/orders/${encodeURIComponent(id)}`);
  }
  expect((await sent({}, {}, "all")).url).toBe("/orders/export/");
});

test("a query cannot change what the path fixes, or set one parameter through another", async () => {
  const { faults, sent } = await service(
    documentOf({
      "/rpc?Action=List": { get: { operationId: "op", parameters: [query("env"), query("page[size]"), filter] } },
      "/rpc?Action=Show": { get: { operationId: "show", parameters: [query("Action")] } },
      "/rpc": { get: { operationId: "bare", parameters: [filter] } },
    }),
  );
  for (const key of ["Action", "action", "env", "env[]", "[env]", "page[size]", "_method", ".method"]) {
    expect(await faults({ query: { filter: { [key]: "x" } } }), key).toEqual(refusedFor("may not set"));
  }
  expect(await faults({ query: { Action: "List" } }, "show")).toEqual(refusedFor('can only be "Show"'));
  expect(await faults({ query: { Action: "Show" } }, "show")).toEqual([]);
  expect(await faults({ query: { filter: { Action: "List" } } }, "bare")).toEqual(refusedFor("another operation"));
  expect((await sent({ query: { env: "a", filter: { b: 1, filter: 2 } } })).url).toBe(
    "/rpc?Action=List&env=a&b=1&filter=2",
  );
});

test.each(["application/x-www-form-urlencoded", "multipart/form-data"])(
  "a body of %s holds _method only if it declares it",
  async (type) => {
    const body = bodyOf(type, { properties: { note: text, meta: {} } }, { meta: { explode: true } });
    const { faults } = await service(only("POST /x?Action=Note", body));
    for (const body of [{ _method: "DELETE" }, { meta: { _method: "PUT" } }, { meta: { note: 1 } }, { Action: "x" }]) {
      expect(await faults({ body })).toEqual(refusedFor("may not set"));
    }
    expect(await faults({ body: { note: "_method", meta: { a: 1 }, payment_method: "card" } })).toEqual([]);
    const declaring = await service(only("POST /x", bodyOf(type, { properties: { _method: text } })));
    expect(String((await declaring.sent({ body: { _method: "PUT" } })).body)).toContain("_method");
    const open = await service(only("POST /x", bodyOf("*/*", {})));
    const handWritten = { body: "&_method=DELETE&", headers: { "Content-Type": type } };
    expect(await open.faults(handWritten)).toEqual(refusedFor("as a form"));
  },
);

test("a number is taken for a string in the path or the query, and checked as its text", async () => {
  const parameters = [
    { name: "id", in: "path", schema: { $ref: "#/components/schemas/Id" } },
    query("after", { anyOf: [text, { type: "null" }] }),
    query("ids", { type: "array", items: text }),
    query("n", { type: "integer" }),
  ];
  const components = { schemas: { Id: { ...text, pattern: "^\\d+$" } } };
  const { sent, faults } = await service(only("DELETE /x/{id}", { parameters }, { components }));
  const args = { path: { id: 7 }, query: { after: 9007199254740993n, ids: [1, "b"], n: 2 } };
  expect((await sent(args)).url).toBe("/x/7?after=9007199254740993&ids=1&ids=b&n=2");
  for (const id of [1.5, 2 ** 60, true]) expect(await faults({ path: { id } })).toEqual(refusedFor("args.path.id"));
});

test("the top of a JSON body holds _method only if it declares it, however the JSON is given", async () => {
  const { faults } = await service(only("POST /x", bodyOf("application/json", {})));
  expect(await faults({ body: { _method: "DELETE" } })).toEqual(refusedFor("may not set"));
  expect(await faults({ body: { rule: { _method: "DELETE" }, note: "_method" } })).toEqual([]);
  const declaring = await service(only("POST /x", bodyOf("application/json", { properties: { _method: text } })));
  expect(await declaring.faults({ body: { _method: "PUT" } })).toEqual([]);
  const open = await service(only("POST /x", bodyOf("*/*")));
  const headers = { "Content-Type": "application/json" };
  for (const body of ['{"\\u005fmethod":"DELETE"}', Buffer.from('{"_method":"DELETE"}')]) {
    expect(await open.faults({ headers, body })).toEqual(refusedFor("may not set"));
  }
  expect(await open.faults({ headers, body: '{"a":1}' })).toEqual([]);
});
