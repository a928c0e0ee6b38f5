import { expect, test } from "vitest";
import { rejection } from "../../catalog/connector.suite.ts";
import { connect, documentOf, json, only, serve, service } from "./fixtures/service.ts";

const securitySchemes = {
  token: { type: "http", scheme: "bearer" },
  oauth: { type: "oauth2" },
  login: { type: "http", scheme: "basic" },
  inHeader: { type: "apiKey", in: "header", name: "X-Key" },
  inQuery: { type: "apiKey", in: "query", name: "key" },
  inCookie: { type: "apiKey", in: "cookie", name: "sid" },
};
const secured = (security: unknown, operation = {}) =>
  only("GET /x", { security, ...operation }, { components: { securitySchemes } });
const auth = { bearer: "tok-en", basic: { username: "user", password: "pass-word" }, apiKey: "k&y-1" };

test.each([
  [[{ token: [] }], { authorization: "Bearer tok-en" }],
  [[{}, { oauth: [] }], { authorization: "Bearer tok-en" }],
  [[{ missing: [] }, { login: [] }], { authorization: `Basic ${btoa("user:pass-word")}` }],
  [[{ inHeader: [], inCookie: [] }], { key: "k&y-1", cookie: "sid=k&y-1" }],
  [[{ inQuery: [] }], { url: "/x?key=k%26y-1" }],
  [[], {}],
])("places credentials as %j requires", async (security, expected) => {
  const { url, headers } = await (await service(secured(security), undefined, { auth })).sent();
  const { authorization, cookie, "x-key": key } = headers;
  expect({ url, authorization, cookie, key }).toEqual({ url: "/x", ...expected });
});

test("takes a key for each scheme, and sends what is configured when the document is silent", async () => {
  const schemes = { inHeader: "one", inQuery: "two" };
  const both = await service(secured([{ inHeader: [], inQuery: [] }]), undefined, { auth: { schemes } });
  expect(await both.sent()).toMatchObject({ url: "/x?key=two", headers: { "x-key": "one" } });
  const silent = await service(only("GET /x"), undefined, { auth: { bearer: "t" } });
  expect((await silent.sent()).headers.authorization).toBe("Bearer t");
  await expect(connect({ spec: only("GET /x"), auth: { apiKey: "k" } }).list()).rejects.toThrow(
    "where an API key goes",
  );
  await expect(connect({ spec: secured([]), auth: { schemes: { tokn: "k" } } }).list()).rejects.toThrow("token, oauth");
});

test("a program cannot supply a key, not even through an exploded object", async () => {
  const parameters = [
    { name: "key", in: "query", required: true },
    { name: "filter", in: "query" },
    { name: "jar", in: "cookie" },
  ];
  const { faults } = await service(secured([{ inQuery: [] }], { parameters }), undefined, { auth });
  expect(await faults({})).toEqual([]);
  for (const args of [
    { query: { key: "x" } },
    { query: { filter: { key: "x" } } },
    { cookies: { jar: { sid: "x" } } },
  ]) {
    expect(await faults(args)).toHaveLength(1);
  }
});

test("a principal's headers win, for that call alone", async () => {
  const { sent } = await service(only("GET /x"), undefined, { auth: { bearer: "shared" } });
  const credentials = { headers: { Authorization: "Bearer own" } };
  expect((await sent({}, { credentials })).headers.authorization).toBe("Bearer own");
  expect((await sent()).headers.authorization).toBe("Bearer shared");
});

test("secrets that a server repeats stay out of the error, and none is in the endpoint", async () => {
  const { url } = await serve((response, request) =>
    json(response, { url: request.url, headers: request.headers, "pass-word": 1 }, 401),
  );
  const baseUrl = `${url}/secret-of-more-than-20-letters?sig=secret-2`;
  const spec = secured([{ login: [], inQuery: [] }]);
  const { call, list } = connect({ spec, baseUrl, auth, headers: { "X-Own": "secret-3" } });
  const error = (await rejection(call({}, { credentials: { headers: { "X-Mine": "secret-4" } } }))) as Error;
  const shown = JSON.stringify([error, error.message, (await list()).endpoint]);
  expect(shown).toContain("***");
  expect(shown).not.toMatch(new RegExp(`secret|pass-word|y-1|${btoa("user:pass-word")}`));
  const broken = await rejection(connect({ spec, auth: { bearer: "secret\nvalue" } }).list());
  expect(String(broken)).toMatch(/^(?!.*secret).*not one line/);
});

test("finds the server from variables, from an operation, and from a Swagger host", async () => {
  const { url, requests } = await serve();
  const { host, port } = new URL(url);
  const variables = { port: { default: port }, v: { default: "v1", enum: ["v1", "v2"] } };
  const spec = documentOf(
    { "/x": { get: { operationId: "op" }, put: { servers: [{ url: `${url}/uploads/` }] } } },
    { servers: [{ url: "http://127.0.0.1:{port}/{v}", variables }] },
  );
  await connect({ spec, serverVariables: { v: "v2" } }).call();
  await connect({ spec }).call({}, {}, "put_x");
  const paths = { "/x": { get: { operationId: "op" } } };
  await connect({ spec: { swagger: "2.0", host, basePath: "/old", schemes: ["http"], paths } }).call();
  expect(requests.map((request) => request.url)).toEqual(["/v2/x", "/uploads/x", "/old/x"]);
  expect(await connect({ spec, serverVariables: { v: "v3" } }).faults({})).toEqual([expect.stringContaining("v1, v2")]);
  expect(await connect({ spec: only("GET /x") }).faults({})).toEqual([expect.stringContaining("baseUrl")]);
  const endpoint = async (v: string) => (await connect({ spec, serverVariables: { v } }).list()).endpoint;
  expect(await endpoint("v1")).not.toBe(await endpoint("v2"));
});
