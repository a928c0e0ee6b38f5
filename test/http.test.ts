import { expect, test } from "vitest";
import * as replies from "../src/api/wire/replies.ts";
import { runBuiltCommand, runCommandsInProcess } from "./support/in-process.ts";
import { createProject, printedCommand } from "./support/project.ts";
import { AGENT_TOKEN, serve, servedProject, TOKEN } from "./support/serve.ts";

runCommandsInProcess();

const TRANSFER = "return await bank.transfer({ amount: 5 })";

test("a plain client starts a run, sees it pause, approves it and reads the result", async () => {
  runBuiltCommand();
  const { json, project } = await serve();
  const started = await json("POST /v1/executions", AGENT_TOKEN, { code: TRANSFER, description: "pay" });
  const path = `/v1/executions/${started.body.id}`;
  expect([started.status, started.headers.get("Location"), started.body.description]).toEqual([201, path, "pay"]);
  await json(`POST ${path}/resume?wait=60`, AGENT_TOKEN);
  const paused = (await json(`GET ${path}`, AGENT_TOKEN)).body;
  expect(replies.ExecutionDetail.parse(paused)).toEqual(paused);
  expect(paused.pending).toMatchObject([{ seq: 1, kind: "approval", tool: "bank.transfer", args: { amount: 5 } }]);
  const done = (await json(`POST ${path}/approve?wait=60`, TOKEN)).body;
  expect(done).toMatchObject({ status: "completed", result: { sent: 5 }, effects: [{ state: "applied" }] });
  expect(project.ledger()).toEqual(["transfer 5"]);
});

test("a start answers while the program still runs, and values that JSON lacks arrive readable", async () => {
  const { json } = await serve(servedProject({ serve: { drainMs: 0 } }));
  expect((await json("POST /v1/executions", TOKEN, { code: "await bank.wait()" })).body.status).toBe("running");
  const { body } = await json("POST /v1/executions?wait=60", TOKEN, { code: "return [1n, new Set([2])]" });
  expect(body.result).toEqual(["1", [2]]);
});

test("starts with one Idempotency-Key make one execution, and another program cannot share it", async () => {
  const { json, project } = await serve(servedProject({ policy: { allow: ["bank.*"] } }));
  const start = (code: string, token = TOKEN) =>
    json("POST /v1/executions?wait=60", token, { code }, { "Idempotency-Key": "k" });
  const answers = await Promise.all([start(TRANSFER), start(TRANSFER), start(TRANSFER)]);
  expect(new Set(answers.map(({ body }) => `${body.id} ${body.status}`)).size).toBe(1);
  expect(project.ledger()).toEqual(["transfer 5"]);
  const rivals = await Promise.all([start("return 1", AGENT_TOKEN), start("return 2", AGENT_TOKEN)]);
  expect(rivals.map(({ status }) => status).sort()).toEqual([201, 400]);
});

test("an event stream goes on after Last-Event-ID, waits through a pause, and says when it is over", async () => {
  const { request, operator } = await serve();
  const { id } = await operator.run(`console.log("a\\nb"); ${TRANSFER}`);
  const idsIn = (text: string) => Array.from(text.matchAll(/^id: (\d+)$/gm), ([, cursor]) => String(cursor));
  const path = `GET /v1/executions/${id}/events`;
  const before = idsIn(await (await request(`${path}?follow=rest`, TOKEN)).text());
  const stream = await request(path, TOKEN, undefined, { "Last-Event-ID": String(before.at(-1)) });
  expect(stream.headers.get("Content-Type")).toBe("text/event-stream");
  await operator.approve(id);
  const after = await stream.text();
  expect(after).toMatch(/"status":"completed".*\n\n: end\n\n$/);
  const resumeAfter = async (last?: string) =>
    (await request(path, TOKEN, undefined, { "Last-Event-ID": String(last) })).status;
  expect([await resumeAfter(before.at(-1)), await resumeAfter(idsIn(after).at(-1))]).toEqual([200, 204]);
  expect([...before, ...idsIn(after)]).toEqual(idsIn(await (await request(path, TOKEN)).text()));
  expect((await request(path, TOKEN, undefined, { "Last-Event-ID": "x" })).status).toBe(400);
});

test("executions come in pages, and so do the calls of a run of 10,000", async () => {
  const { json, operator } = await serve();
  const { id } = await operator.run("await Promise.all(Array.from({ length: 10000 }, (_, n) => bank.echo({ n })))");
  const { calls, callCount } = (await json(`GET /v1/executions/${id}`, TOKEN)).body;
  expect([calls.length, callCount]).toEqual([1000, 10_000]);
  expect(await operator.calls(id, { after: 1000, limit: 1 })).toMatchObject({ items: [{ seq: 1001 }], next: 1001 });
  expect((await operator.calls(id, { after: 9000 })).next).toBeUndefined();

  const ids = [id, (await operator.run("")).id, (await operator.run("")).id].reverse();
  const first = await operator.page({ limit: 2 });
  const second = await operator.page({ limit: 1, after: first.next });
  expect([[...first.items, ...second.items].map((each) => each.id), second.next]).toEqual([ids, undefined]);
});

test("bad requests are refused with their cause", async () => {
  const { json, url } = await serve(servedProject({ serve: { maxBodyBytes: 2000 } }));
  for (const [route, body, status, words] of [
    ["POST /v1/executions", {}, 400, /code: .*expected string/],
    ["POST /v1/executions", { code: "", inputs: 1 }, 400, /"inputs"/],
    ["POST /v1/executions", { code: "x".repeat(2000) }, 413, /larger than 2000 bytes/],
    ["POST /v1/executions?wait=soon", { code: "" }, 400, /wait/],
    ["GET /v1/executions?status=done", undefined, 400, /"completed"/],
    ["GET /v1/executions/none", undefined, 404, /no execution "none"/],
    ["GET /v1/executions/%00%zz", undefined, 404, /no execution/],
    ["POST /v1/executions/none/resolve", { seq: 1 }, 400, /exactly one/],
    ["POST /v1/sessions", { id: "a b", kind: "agent", title: "" }, 400, /id/],
    ["PUT /v1/executions", {}, 405, /no PUT/],
    ["GET /v2", undefined, 404, /no GET/],
  ] as const) {
    const answer = await json(route, TOKEN, body);
    expect([answer.status, answer.body.error.message], route).toEqual([status, expect.stringMatching(words)]);
  }
  const headers = { Authorization: `Bearer ${TOKEN}` };
  const send = async (body: RequestInit["body"]) =>
    (await fetch(`${url}/v1/executions`, { method: "POST", headers, body, duplex: "half" })).status;
  expect(await send("{")).toBe(400);
  expect(await send('\uFEFF{"code": ""}\r\n')).toBe(201);
  expect(await send(new Blob(['{"code": ""}']).stream())).toBe(201);
  expect(await send(new Blob([" ".repeat(3000)]).stream())).toBe(413);
});

test("past the limit on runs at once a start is refused, while paused runs take no place and can be decided", async () => {
  const { json, operator, request } = await serve(servedProject({ serve: { maxRuns: 1 } }));
  const paused = await operator.run(TRANSFER);
  const { id } = await operator.atOnce.run("await bank.wait()");
  const refused = await json("POST /v1/executions", TOKEN, { code: "" });
  expect([refused.status, refused.headers.get("Retry-After"), refused.body.error.code]).toEqual([
    429,
    "1",
    "too_many_runs",
  ]);
  expect((await operator.approve(paused.id)).status).toBe("completed");
  await operator.cancel(id);
  expect((await operator.run("")).status).toBe("completed");

  const metrics = (await (await request("GET /metrics", TOKEN)).text()).split("\n");
  expect(metrics).toEqual(
    expect.arrayContaining([
      'pawl_executions_total{status="completed"} 2',
      'pawl_executions_total{status="cancelled"} 1',
      'pawl_http_requests_total{operation="run",code="429"} 1',
      'pawl_call_seconds_count{state="succeeded"} 1',
      "pawl_runs 0",
    ]),
  );
});

test("Pawl's own OpenAPI connector drives the API from its document", async () => {
  const { url, project } = await serve();
  const api = { spec: `${url}/v1/openapi.json`, baseUrl: url, headers: { Authorization: `Bearer ${TOKEN}` } };
  const driver = createProject({ openapi: { api } });
  const program = `
    const headers = { "Idempotency-Key": "once" };
    const { id, pending } = await api.run({ query: { wait: 60 }, headers, body: { code: ${JSON.stringify(TRANSFER)} } });
    const waiting = await api.list({ query: { status: ["paused", "error"] } });
    const done = await api.approve({ path: { id }, query: { wait: 60 }, body: { args: { amount: 7 } } });
    await api.saveSnippet({ body: { executionId: id, name: "pay" } });
    const { calls } = await api.show({ path: { id } });
    const { text } = await api.types({ query: { builtins: false } });
    return [pending[0].tool, waiting.items.length, done.result, calls[0].state, text.includes("balance")];`;
  const { value } = await driver.json("run", "--yes", "-e", program);
  expect(value.warnings).toEqual([]);
  expect(value.error?.message ?? value.result).toEqual(["bank.transfer", 1, { sent: 7 }, "succeeded", true]);
  expect(project.ledger()).toEqual(["transfer 7"]);
});

test("commands work through a server, and so does the command that a pause prints", async () => {
  const project = createProject();
  const { url, link } = await serve(project);
  const paused = await project.pawl("run", "--server", url, "-e", TRANSFER);
  expect(paused.status).toBe(3);
  const command = printedCommand(paused.stdout + paused.stderr, / approve /);
  expect(command).toContain(`--server ${url}`);
  expect((await project.paste(command)).status).toBe(0);

  const elsewhere = createProject(null);
  elsewhere.env.PAWL_SERVER = url;
  expect(await elsewhere.json("list")).toMatchObject({ status: 2, value: { error: { code: "unauthorized" } } });
  elsewhere.env.PAWL_TOKEN = link.split("#token=")[1];
  const [{ id, status }] = (await elsewhere.json("list")).value;
  expect(status).toBe("completed");
  expect((await elsewhere.pawl("show", id)).stdout).toContain("bank.transfer");
  for (const words of [["token", "list"], ["migrate"], ["agent", "--list"]]) {
    expect((await elsewhere.pawl(...words, "--server", url)).stderr).toContain("does not work through a server");
  }
});

test("an operator answers a tool's question, and the run goes on with the answer", async () => {
  const project = servedProject({ tools: { form: "./form.mjs" } });
  const question = JSON.stringify({ message: "How old?", schema: { type: "object", required: ["age"] } });
  project.write("form.mjs", `export default { age: { readOnly: true, run: (_, c) => c.askInput(${question}) } }`);
  const { json, agent } = await serve(project);
  const { id, pending } = await agent.run("return (await form.age()).age + 1");
  expect(pending).toMatchObject([{ seq: 1, kind: "input" }]);
  const answer = (given: object) => json(`POST /v1/executions/${id}/answer?wait=60`, TOKEN, { seq: 1, answer: given });
  expect((await answer({})).status).toBe(400);
  expect(await answer({ age: 41 })).toMatchObject({ status: 200, body: { status: "completed", result: 42 } });
});

test("the console's files are served with no token, each with its type, and no other file is", async () => {
  runBuiltCommand();
  const { request } = await serve();
  const types = { "/": "text/html", "/console.js": "javascript", "/console.css": "text/css", "/icon.svg": "image/svg" };
  for (const [path, type] of Object.entries(types)) {
    const response = await request(`GET ${path}`);
    expect([response.status, (await response.text()).length > 0], path).toEqual([200, true]);
    expect(response.headers.get("Content-Type")).toContain(type);
    expect(response.headers.get("Content-Security-Policy")).toContain("default-src 'self'");
  }
  for (const route of ["GET /pawl.js", "GET /..%2fpawl.js", "GET /.pawl/token", "POST /console.js"]) {
    expect((await request(route)).status, route).toBe(404);
  }
});

test("a HEAD of an event stream leaves no stream open", async () => {
  const { request, operator } = await serve();
  const { id } = await operator.run(TRANSFER);
  const { status, headers } = await request(`HEAD /v1/executions/${id}/events`, TOKEN);
  expect([status, headers.get("Content-Type")]).toEqual([200, "text/event-stream"]);
  expect(await (await request("GET /metrics", TOKEN)).text()).toContain("\npawl_event_streams 0\n");
});
