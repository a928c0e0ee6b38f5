import { expect, onTestFinished, test, vi } from "vitest";
import { startHttpServer } from "./servers/http.ts";
import { stdioServer } from "./servers/stdio.ts";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createProject } from "./support/project.ts";

runCommandsInProcess();

const policy = { allow: ["*"] };

async function httpServer() {
  const server = await startHttpServer("legacy");
  onTestFinished(() => server.close());
  return server;
}

test("an MCP result with isError throws, and is recorded as failed", async () => {
  const { json } = createProject({ mcpServers: { s: stdioServer().options }, policy });
  const { value } = await json("run", "-e", 'return s.fail({ message: "no funds" }).catch((e) => e.message)');
  expect(value).toMatchObject({
    result: expect.stringContaining("no funds"),
    effects: [{ tool: "s.fail", state: "failed" }],
  });
});

test("a write whose server drops the line inside a retry loop is sent once, and pauses", async () => {
  const server = await httpServer();
  server.intercept = ({ body }, response) => body?.method === "tools/call" && response.destroy();
  const { json } = createProject({ mcpServers: { s: { url: server.url } }, policy });
  const paused = await json("run", "-e", "for (let n = 0; n < 3; n++) try { return await s.write({}) } catch {}");
  expect(paused).toMatchObject({ status: 3, value: { pending: [{ kind: "unknown", tool: "s.write" }] } });
  expect(server.requests.filter(({ body }) => body?.method === "tools/call")).toHaveLength(1);
});

test("after kill -9 during an MCP write, another process repeats neither it nor the read before it", async () => {
  const server = stdioServer();
  const { start, json } = createProject({ mcpServers: { s: { ...server.options, trust: true } }, policy });
  const child = start("run", "-e", "await s.echo({}); await s.hang({}); return s.write({})");
  await vi.waitFor(() => expect(server.count("call hang")).toBe(1), { timeout: 30_000 });
  child.process.kill("SIGKILL");
  await child.ended;
  const { id } = (await json("list")).value[0];
  expect((await json("resume", id)).value.pending).toMatchObject([{ seq: 2, kind: "unknown" }]);
  expect((await json("resolve", id, "2", "--result", "null")).value.result).toBe("written");
  expect(["echo", "hang", "write"].map((tool) => server.count(`call ${tool}`))).toEqual([1, 1, 1]);
});

test("a server that answers 401 is reported as needing login, and another still works", async () => {
  const locked = await httpServer();
  locked.intercept = (_received, response) => response.writeHead(401).end();
  const { json } = createProject({ mcpServers: { locked: { url: locked.url }, s: stdioServer().options }, policy });
  const { value } = await json("run", "-e", "return Promise.all([locked.echo({}).catch((e) => e.code), s.write({})])");
  expect(value.result).toEqual(["needs_login", "written"]);
});
