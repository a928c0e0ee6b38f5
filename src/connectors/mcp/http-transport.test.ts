import { inspect } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startHttpServer } from "../../../test/servers/http.ts";
import { ANYONE, callContext, closing, rejection } from "../../catalog/connector.suite.ts";
import { createMcpConnector } from "./connector.ts";

const EVENTS = { "content-type": "text/event-stream" };
const JSON_TYPE = { "content-type": "application/json" };

async function connected(era, more = () => ({})) {
  const server = await startHttpServer(era);
  onTestFinished(server.close);
  const connector = closing(createMcpConnector("t", { url: server.url, ...more(server.url) }));
  return {
    server,
    connector,
    call: (tool, context = {}) => connector.call(tool, {}, callContext(context)),
    sent: () => server.requests.filter(({ body }) => body?.method === "tools/call").length,
  };
}

describe.each(["legacy", "modern"])("with a %s server", (era) => {
  test.each([
    ["a 502", "unknown", (response) => response.writeHead(502).end("Bad gateway")],
    ["a 408", "unknown", (response) => response.writeHead(408).end()],
    ["a 303", "unknown", (response) => response.writeHead(303, { location: "/mcp" }).end()],
    ["a dropped connection", "unknown", (response) => response.destroy()],
    ["a bare 202", "unknown", (response) => response.writeHead(202).end()],
    ["an empty event stream", "unknown", (response) => response.writeHead(200, EVENTS).end()],
    [
      "a cut event stream",
      "unknown",
      (response) => response.writeHead(200, EVENTS).write("data: {", () => response.destroy()),
    ],
    ["a garbled event", "unknown", (response) => response.writeHead(200, EVENTS).end("data: {oops\n\n")],
    ["garbled JSON", "unknown", (response) => response.writeHead(200, JSON_TYPE).end("{oops")],
    [
      "another's answer",
      "unknown",
      (response) => response.writeHead(200, JSON_TYPE).end('{"jsonrpc":"2.0","id":99,"result":{}}'),
    ],
    ["a web page", "unknown", (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>")],
    ["a 400", "failed", (response) => response.writeHead(400).end("the session of the court is over")],
    ["a 401", "failed", (response) => response.writeHead(401).end()],
    ["a 429", "failed", (response) => response.writeHead(429).end()],
  ])("a call that meets %s is %s, and is sent once", async (_, outcome, answer) => {
    const { server, call, sent } = await connected(era);
    server.intercept = ({ body }, response) => body?.method === "tools/call" && [answer(response)];
    await expect(call("write")).rejects.toMatchObject({ name: "ToolError", outcome });
    expect(sent()).toBe(1);
    server.intercept = undefined;
    expect(await call("write")).toBe("written");
  });

  test("a refused connection is a definite failure", async () => {
    const { server, connector, call } = await connected(era);
    // With no connection kept open, the call has to make one.
    server.intercept = (_, response) => void response.setHeader("connection", "close");
    await connector.list(ANYONE);
    await server.close();
    await vi.waitFor(
      () => expect(call("write")).rejects.toMatchObject({ code: "connector_down", outcome: "failed" }),
      30_000,
    );
    await expect(closing(createMcpConnector("t", { url: server.url })).list(ANYONE)).rejects.toThrow("ECONNREFUSED");
  });

  test("a server that changes its revision is met anew", async () => {
    const { server, call } = await connected(era);
    await call("write");
    server.era = era === "legacy" ? "modern" : "legacy";
    expect(await call("write")).toBe("written");
    expect(server.ledger).toEqual(["call write", "call write"]);
  });
});

test("an expired session is replaced, and each call runs once", async () => {
  const { server, connector, call } = await connected("legacy");
  await connector.list(ANYONE);
  server.sessions.clear();
  expect(await Promise.all([call("write"), call("write"), call("write")])).toEqual(Array(3).fill("written"));
  expect([server.ledger.length, server.sessions.size]).toEqual([3, 1]);
  await connector.close();
  expect(server.sessions.size).toBe(0);
});

test("an interrupted event stream is resumed without sending the call again", async () => {
  const { server, call, sent } = await connected("legacy");
  let answer = "";
  server.intercept = ({ body, headers }, response) => {
    if (headers["last-event-id"] === "e1") return response.writeHead(200, EVENTS).end(`data: ${answer}\n\n`);
    if (body?.method !== "tools/call") return false;
    answer = JSON.stringify({ jsonrpc: "2.0", id: body.id, result: { structuredContent: { resumed: true } } });
    return response.writeHead(200, EVENTS).end("id: e1\nretry: 1\ndata:\n\n");
  };
  expect(await call("write")).toEqual({ resumed: true });
  expect(sent()).toBe(1);
});

test("a 401 asks for a login", async () => {
  const { server, connector } = await connected("modern");
  server.intercept = (_, response) => response.writeHead(401).end();
  await expect(connector.list(ANYONE)).rejects.toMatchObject({ code: "needs_login" });
  expect(server.requests).toHaveLength(1);
});

test("no secret appears in the endpoint or in an error, even when the server repeats it", async () => {
  const { server, connector, call } = await connected("legacy", (url) => ({
    url: `${url.replace("//", "//user:hush%40pass@")}?key=hush-query`,
    headers: { "X-Key": "Bearer hush-header" },
  }));
  const caller = { principal: "p", credentials: { headers: { "X-User": "hush-user" } } };
  const { endpoint } = await connector.list(caller);
  expect(endpoint.split("#")[0]).toBe(server.url);
  expect(server.requests[0].headers).toMatchObject({
    authorization: `Basic ${btoa("user:hush@pass")}`,
    "x-user": "hush-user",
  });
  server.intercept = (_, response) => response.writeHead(500).end("bad hush@pass hush-query hush-header hush-user");
  for (const failing of [() => call("write", caller), () => connector.refresh(caller)]) {
    const error = await rejection(failing());
    expect(error.message).toContain("bad ***");
    expect(inspect(error)).not.toContain("hush");
  }
});

test("a header that cannot be sent is named without its value", async () => {
  const { connector } = await connected("modern", () => ({ headers: { "X-Key": "hush\r\nX-More: 1" } }));
  const error = await rejection(connector.list(ANYONE));
  expect(error.message).toContain("X-Key");
  expect(inspect(error)).not.toContain("hush");
});

test("of many principals, the longest idle are disconnected and a busy one is not", async () => {
  const { server, connector, call } = await connected("legacy");
  const caller = (n) => ({ principal: `p${n}`, credentials: { headers: { authorization: `Bearer token-${n}` } } });
  const controller = new AbortController();
  const busy = rejection(call("hang", { ...caller(0), signal: controller.signal }));
  for (let n = 1; n <= 40; n++) await connector.list(caller(n));
  await vi.waitFor(() => expect(server.sessions.size).toBe(32), 30_000);
  controller.abort();
  expect(await busy).toMatchObject({ code: "aborted" });
});
