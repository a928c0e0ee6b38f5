// Drives `pawl mcp` line by line, for what an SDK client hides or never does.
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { stdioServer } from "./servers/stdio.ts";
import { createProject } from "./support/project.ts";

const _meta = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientInfo": { name: "test", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
};
const APPROVE = { question: { action: "accept", content: { decision: "once" } } };

function serve(project: ReturnType<typeof createProject>) {
  const child = project.start("mcp", "--config", "pawl.json");
  const waiting = new Map<number, (line: string) => void>();
  createInterface({ input: child.process.stdout }).on("line", (line) => waiting.get(JSON.parse(line).id)?.(line));
  async function run(code: string, extra: object = {}) {
    const id = waiting.size + 1;
    const params = { name: "run_code", arguments: { code, description: "A test" }, _meta, ...extra };
    child.type(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    return JSON.parse(await new Promise<string>((resolve) => waiting.set(id, resolve)));
  }
  return { child, run };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("an answer counts once, for the calls that were shown, and only with the state that came with them", async () => {
  const project = createProject();
  const { run } = serve(project);
  const code = "await bank.transfer({ amount: 1 }); await bank.transfer({ amount: 2 });";
  const { requestState } = (await run(code, { inputResponses: APPROVE })).result;
  expect((await run(code, { inputResponses: APPROVE, requestState: `${requestState}x` })).error.code).toBe(-32602);
  expect(project.ledger()).toEqual([]);

  const second = await run("await bank.transfer({ amount: 999 });", { inputResponses: APPROVE, requestState });
  expect(second.result.inputRequests.question.params.message).toContain("amount: 2");
  expect((await run(code, { inputResponses: APPROVE, requestState })).error.code).toBe(-32602);
  expect(project.ledger()).toEqual(["transfer 1"]);
});

test("only protocol reaches stdout, whatever a tool prints or a client sends", async () => {
  const { child, run } = serve(createProject());
  child.type('not json\n\n{"a":1}\r\n');
  expect(JSON.stringify(await run("console.log('logged'); return await bank.noisy({});"))).toContain("quiet");
  child.process.stdin.end();
  const { status, stdout, stderr } = await child.ended;
  expect(status).toBe(0);
  expect(stdout.trimEnd().split("\n")).toHaveLength(1);
  expect(stderr).toContain("noise from a tool");
});

test.each(["the end of input", "SIGTERM"])("%s stops every server, and leaves runs to be resumed", async (way) => {
  const mcpServers = { test: stdioServer({ stubborn: true }).options };
  const project = createProject({ mcpServers, policy: { allow: ["test.*"] } });
  const { child, run } = serve(project);
  const pid = Number(/pid=(\d+)/.exec(JSON.stringify(await run("return 'pid=' + (await test.about({})).pid;")))?.[1]);
  expect(isAlive(pid)).toBe(true);
  await run("await bank.transfer({ amount: 1 });");
  void run("await bank.wait({});");
  await child.sees("waiting\n");

  if (way === "SIGTERM") child.process.kill("SIGTERM");
  else child.process.stdin.end();
  expect((await child.ended).status).toBe(0);
  expect(isAlive(pid)).toBe(false);
  const [running, paused] = (await project.json("list")).value;
  expect([running.status, paused.status]).toEqual(["running", "paused"]);
  expect((await project.json("approve", paused.id)).value.status).toBe("completed");
});
