// Takes the built product to the limits of docs/limits.md and far past them, with a capped heap. The limits that are
// not here are tested beside their code.
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { Readable, type Writable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { createProject } from "../support/project.ts";
import { serve, servedProject, TOKEN } from "../support/serve.ts";

const MIB = 1024 * 1024;
const BLOCK = Buffer.alloc(MIB, "x");

type Project = ReturnType<typeof createProject>;

function capped(project: Project, heapMb = 400): Project {
  project.env.NODE_OPTIONS = `--max-old-space-size=${heapMb}`;
  return project;
}

function flood(into: Writable, start = ""): void {
  into.on("error", () => {}).write(start);
  const endless = new Readable({ read: () => void endless.push(BLOCK) });
  endless.pipe(into);
}

/** It takes no room on the disk. */
function hugeFile(project: Project, name: string): void {
  truncateSync(project.write(name, ""), 3000 * MIB);
}

async function listen(answer: (response: ServerResponse) => void): Promise<string> {
  const server = createServer((_request, response) => answer(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const endlessServer = (status: number, type: string, start = "") =>
  listen((response) => flood(response.writeHead(status, { "Content-Type": type }), start));

test("a program and a config of exactly 1 MiB are taken, and one byte more is not", async () => {
  const project = capped(createProject(null));
  project.write("pawl.json", "{}".padEnd(MIB));
  const run = (size: number) => project.json("run", project.write("program.ts", "return 7; //".padEnd(size, "x")));
  expect((await run(MIB)).value.result).toBe(7);
  expect((await run(MIB + 1)).stdout).toMatch(/1048576 bytes.*limits\.maxSourceBytes/s);
  project.write("pawl.json", "{}".padEnd(MIB + 1));
  expect((await project.pawl("list")).stderr).toMatch(/limit of 1048576 bytes.*hint: /s);
});

test.each([
  ["run", /limit of 67108864 bytes for a program.*hint: /s],
  ["agent", /limit of 4194304 bytes for a prompt.*hint: /s],
  ["acp", /33554432 byte limit.*hint: /s],
])("pawl %s refuses an input with no end", async (command, refusal) => {
  const child = capped(createProject()).start(command);
  flood(child.process.stdin);
  expect(await child.ended).toMatchObject({ status: 2, stderr: expect.stringMatching(refusal) });
});

test("files of 3 GB are refused unread, and spoil only what needs them", async () => {
  const mcpServers = { a: { command: "true", envFile: "huge" }, b: { command: "true", args: [`\${file:huge}`] } };
  const project = capped(createProject({ mcpServers, openapi: { c: { spec: "huge" } }, workspace: { root: "." } }));
  hugeFile(project, "huge");
  const code = `const path = "huge";
    const calls = [a.x({}), b.x({}), c.x({}), fs.write({ path, content: "" }), fs.remove({ path })];
    const refusals = (await Promise.allSettled(calls)).map(({ reason }) => reason?.message);
    return [...refusals, (await fs.stat({ path })).size];`;
  const limits = ["1048576 bytes", "1048576 bytes", "128 MB", "32 MiB", "32 MiB"];
  expect((await project.json("run", "--yes", "--no-preflight", "-e", code)).value.result).toEqual([
    ...limits.map((limit) => expect.stringContaining(limit)),
    3000 * MIB,
  ]);
});

test("calls that are never awaited cannot pile up their arguments outside the sandbox", async () => {
  const project = capped(createProject({ limits: { maxJournalBytes: 4 * MIB } }));
  const code = "const text = 'x'.repeat(1e6); for (;;) bank.transfer({ amount: 1, text });";
  expect((await project.json("run", "--yes", "-e", code)).value.error.code).toBe("journal_limit");
  expect(project.ledger()).toEqual([]);
});

test("a small config cannot expand to gigabytes", async () => {
  const project = capped(createProject({ mcpServers: { a: { command: `\${file:text}`.repeat(4000) } } }));
  project.write("text", BLOCK);
  expect(await project.pawl("list")).toMatchObject({ status: 2, stderr: expect.stringMatching(/16 MiB.*hint: /s) });
});

test("an answer with no end, or one that unpacks to too much, fails its call alone", async () => {
  const packed = Buffer.concat(Array(1000).fill(gzipSync(BLOCK)));
  const bomb = await listen((response) => response.writeHead(200, { "Content-Encoding": "gzip" }).end(packed));
  const endless = await endlessServer(200, "application/json");
  const openapi = { a: { spec: "spec.json", baseUrl: bomb }, b: { spec: "spec.json", baseUrl: endless } };
  const project = capped(createProject({ openapi, mcpServers: { c: { url: endless } }, hints: { readOnly: ["*"] } }));
  const paths = { "/": { get: { operationId: "get", responses: {} } } };
  project.write("spec.json", JSON.stringify({ openapi: "3.0.0", info: { title: "A", version: "1" }, paths }));
  const code =
    "return (await Promise.allSettled([a.get({}), b.get({}), c.get({})])).map(({ reason }) => reason.message);";
  expect((await project.json("run", "--no-preflight", "-e", code)).value.result).toEqual(
    ["33554432 bytes", "33554432 bytes", "64 MB"].map((limit) => expect.stringContaining(limit)),
  );
});

test.each([
  [200, /larger than 128 MiB.*choose another model/s],
  [500, /answered 500: data: x+/],
])("a model's answer of status %i with no end stops the turn, and not the agent", async (status, refusal) => {
  const providers = { local: { baseUrl: await endlessServer(status, "text/event-stream", "data: ") } };
  const project = capped(createProject({ agent: { model: "local/m", providers, retry: { maxRetries: 0 } } }));
  expect(await project.pawl("agent", "Hello")).toMatchObject({ status: 1, stderr: expect.stringMatching(refusal) });
});

test.each([200, 400])("the client gives up on a stranger's answer of status %i with no end", async (status) => {
  const url = await endlessServer(status, "application/json");
  const { stderr } = await capped(servedProject()).pawl("list", "--server", url);
  expect(stderr).toContain(`answered ${status}, and not as Pawl does`);
});

test("the gateway refuses a message over 128 MiB by its id, and its runs go on", async () => {
  const child = capped(createProject()).start("mcp", "--config", "pawl.json");
  const replies = createInterface({ input: child.process.stdout })[Symbol.asyncIterator]();
  const reply = async () => JSON.parse((await replies.next()).value);
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  function call(id: number, name: string, given: object) {
    const params = { name, arguments: given, _meta };
    child.type(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    return reply();
  }
  const paused = await call(1, "run_code", { code: "await bank.transfer({ amount: 1 });", description: "A test" });

  for (const [id, head, tail] of [
    [2, '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"a": "', '", "id": 9}}'],
    ["three", '{"method":"tools/call","params":{"id":9,"a":"', '"},"jsonrpc":"2.0","id":"three"}\r'],
  ] as const) {
    for (const piece of [head, ...Array(129).fill(BLOCK), `${tail}\n`]) child.process.stdin.write(piece);
    expect(await reply()).toMatchObject({ id, error: { message: expect.stringMatching(/128 MiB.*Send less/) } });
  }
  const id = /[0-9a-f]{20}/.exec(JSON.stringify(paused))?.[0];
  expect(JSON.stringify(await call(4, "wait_run", { id }))).toContain("bank.transfer");
});

test("the server refuses bodies that hold millions of faults, and what was paused can still be approved", async () => {
  const { json, operator, project } = await serve(capped(servedProject()));
  const { id } = await operator.run("await bank.transfer({ amount: 1 });");
  const zeros = Array(2_000_000).fill(0);
  const session = await json("POST /v1/sessions", TOKEN, { id: "a", kind: "watch", title: "A" });
  expect(session.status).toBeLessThan(300);
  for (const [route, body, refusal] of [
    [`POST /v1/executions/${id}/approve`, { seqs: zeros }, "100000 items"],
    [`POST /v1/executions/${id}/resolve`, { seq: 1, fail: "x".repeat(2001) }, "2000 characters"],
    ["POST /v1/executions", { code: "1", scope: zeros }, "20000 items"],
    [`POST /v1/session-writers/${session.body.writer}`, { snapshot: { models: zeros } }, "The body is wrong"],
  ] as const) {
    expect(await json(route, TOKEN, body)).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining(refusal) } },
    });
  }
  expect((await operator.approve(id)).status).toBe("completed");
  expect(project.ledger()).toEqual(["transfer 1"]);
});

test("the library takes texts at their limits, and one character more is refused with a remedy", async () => {
  const { createRuntime, createMemoryStore }: typeof import("../../src/index.ts") = await import(
    new URL("../../dist/index.js", import.meta.url).href
  );
  const text = { readOnly: true, run: ({ length }: { length: number }) => "x".repeat(length) };
  const limits = { maxValueBytes: 10_000 };
  const runtime = await createRuntime({ store: createMemoryStore(), tools: { make: { text } }, limits });
  onTestFinished(() => runtime.close());
  const uses: [number, (text: string) => Promise<unknown>][] = [
    [2000, (description) => runtime.run("1", { description })],
    [2000, (idempotencyKey) => runtime.run("1", { idempotencyKey })],
    [2000, (glob) => runtime.run("1", { scope: [glob] })],
    [10_000, (query) => runtime.search(query)],
    [1000, (text) => runtime.list({ limit: text.length })],
  ];
  for (const [limit, use] of uses) {
    await use("x".repeat(limit));
    const refusal = { message: expect.stringContaining(String(limit)), hint: expect.any(String) };
    await expect(use("x".repeat(limit + 1))).rejects.toMatchObject(refusal);
  }
  await expect(runtime.describe("x".repeat(1001))).rejects.toThrow("1000 characters");
  expect((await runtime.run("return (await make.text({ length: 9998 })).length;")).result).toBe(9998);
  expect((await runtime.run("await make.text({ length: 9999 });")).error?.hint).toContain("limits.maxValueBytes");
});
