import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createProject, printedCommand } from "./support/project.ts";

runCommandsInProcess();

function asking() {
  const project = createProject({ tools: { form: "./form.mjs" } });
  const request = { message: "How old?\u001b[2J", schema: { type: "object", required: ["age"] } };
  project.write(
    "form.mjs",
    `export default { age: { readOnly: true, run: (_, context) => context.askInput(${JSON.stringify(request)}) } }`,
  );
  return project;
}

test("without a terminal, a request for input pauses and prints the command that answers it", async () => {
  const { pawl, paste } = asking();
  const paused = await pawl("run", "-e", "return (await form.age()).age + 1");
  const output = paused.stdout + paused.stderr;
  expect([paused.status, output.includes("How old?"), output.includes("\u001b")]).toEqual([3, true, false]);
  const command = printedCommand(output, / answer /);
  expect(await paste(command)).toMatchObject({ status: 2, stderr: expect.stringContaining("age") });
  expect(await paste(command.replace("{}", '{"age":41}'))).toMatchObject({ status: 0, stdout: "42\n" });
});

test("on a terminal it is asked until the answer fits", async () => {
  const child = asking().onTerminal("run", "-e", "return (await form.age()).age + 1");
  for (const typed of ["{}", '{"age":41}']) {
    await child.sees("Your answer");
    child.type(`${typed}\n`);
  }
  expect(await child.ended).toMatchObject({ status: 0, stdout: expect.stringContaining("42") });
});
