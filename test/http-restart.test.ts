import { expect, test } from "vitest";
import { collect, serve, servedProject, TOKEN } from "./support/serve.ts";

const allow = { allow: ["bank.*", "gate.*"] };
const GATED =
  "await bank.transfer({ amount: 1 }); await gate.pass(); await bank.transfer({ amount: 2 }); return 'done'";

/** `gate.pass` answers once the file `open` exists. */
function gatedProject(settings: object = {}) {
  const project = servedProject({ tools: { bank: "./bank.mjs", gate: "./gate.mjs" }, policy: allow, serve: settings });
  project.write(
    "gate.mjs",
    `import { existsSync } from "node:fs";
    export default { pass: { readOnly: true, async run(_, { signal }) {
      console.error("at the gate");
      while (!existsSync(new URL("open", import.meta.url)) && !signal.aborted) await new Promise((go) => setTimeout(go, 10));
    } } };`,
  );
  return project;
}

test("after a kill, the next server takes the run over, and a client follows it across with no event lost", async () => {
  const project = gatedProject();
  const first = await serve(project);
  const { id } = await first.operator.atOnce.run(GATED);
  // An event is told once it is committed, so by this one the first write's outcome is on disk.
  for await (const event of first.operator.events(id, { follow: "end" })) {
    if (event.type === "call_started" && event.tool === "gate.pass") break;
  }
  const following = collect(first.operator.events(id, { follow: "end" }));
  first.child.process.kill("SIGKILL");
  await first.child.ended;
  project.write("open", "");
  const second = await serve(project, first.port);
  const events = await following;
  expect(events.at(-1)).toMatchObject({ type: "status" });
  expect(events).toEqual(await collect(second.operator.events(id)));
  expect(project.ledger()).toEqual(["transfer 1", "transfer 2"]);
});

test("a running server takes over from a command that dies, and a write in flight waits for a person", async () => {
  const { project, operator, child } = await serve(servedProject({ policy: allow }));
  const command = project.start("run", "-e", "return await bank.hang()");
  await command.sees("hanging");
  command.process.kill("SIGKILL");
  await child.sees("Taking over");
  const id = String((await operator.list())[0]?.id);
  expect((await operator.resume(id)).pending).toMatchObject([{ kind: "unknown" }]);
  expect(await operator.resolve(id, 1, { result: 9n })).toMatchObject({ status: "completed", result: 9n });
  expect(project.ledger()).toEqual(["hang"]);
});

test("at SIGTERM new runs are refused, and those under way finish", async () => {
  const { project, operator, child, json, request } = await serve(gatedProject());
  const { id } = await operator.atOnce.run(GATED);
  const stream = await request(`GET /v1/executions/${id}/events`, TOKEN);
  child.process.kill("SIGTERM");
  await child.sees("Draining");
  expect((await json("POST /v1/executions", TOKEN, { code: "" })).body.error.code).toBe("draining");
  expect((await json("GET /healthz")).status).toBe(503);
  project.write("open", "");
  expect(await stream.text()).toContain('"status":"completed"');
  expect((await child.ended).status).toBe(0);
  expect(project.ledger()).toEqual(["transfer 1", "transfer 2"]);
});

test("a run that outlasts the drain is finished by the next server, while its caller waits", async () => {
  const project = gatedProject({ drainMs: 0 });
  const first = await serve(project);
  const running = first.operator.run(GATED);
  await first.child.sees("at the gate");
  first.child.process.kill("SIGTERM");
  expect(await first.child.ended).toMatchObject({ status: 0, stderr: expect.stringContaining("next start: 1") });
  project.write("open", "");
  await serve(project, first.port);
  expect((await running).result).toBe("done");
  expect(project.ledger()).toEqual(["transfer 1", "transfer 2"]);
});

test("a port that is taken is refused with the remedy", async () => {
  const { project, port } = await serve();
  expect(await project.pawl("serve", "--port", port)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--port"),
  });
});
