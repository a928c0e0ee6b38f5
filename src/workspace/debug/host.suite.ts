import { expect } from "vitest";
import { createProject, PAWL } from "../../../test/support/project.ts";
import { descendantsOf, expectGone, type Where } from "./subject.suite.ts";

/** Kills the built command with SIGKILL while it holds a stopped program, and sees every process under it go. */
export async function killHostAt(
  where: Where,
  start: object,
  prepare: (project: ReturnType<typeof createProject>) => unknown,
) {
  const environment =
    where === "locally" ? "local" : { command: process.execPath, args: [PAWL, "exec-server", "--listen", "stdio"] };
  const project = createProject({ tools: { mark: "./mark.mjs" }, workspace: { root: ".", environment } });
  project.write("mark.mjs", "export default { say: { run: ({ text }) => new Promise(() => console.error(text)) } };");
  prepare(project);
  const code = `const { state } = await debug.start(${JSON.stringify(start)}); await mark.say({ text: state.toUpperCase() });`;
  const host = project.start("run", "--yes", "-e", code);
  await host.sees("STOPPED");
  const pids = descendantsOf(Number(host.process.pid));
  expect(pids.length).toBeGreaterThanOrEqual(3);
  host.process.kill("SIGKILL");
  await expectGone(pids);
}
