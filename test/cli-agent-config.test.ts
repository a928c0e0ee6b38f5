import { expect, test } from "vitest";
import { API_KEY } from "./servers/model-api.ts";
import { agentProject, program, startEditor } from "./support/agent.ts";
import { runBuiltCommand, runCommandsInProcess } from "./support/in-process.ts";
import { FILESYSTEM_SERVER } from "./support/project.ts";

runCommandsInProcess();

test("the model's shell does not inherit a provider's key, under any name", async () => {
  runBuiltCommand();
  const project = await agentProject([program('return await shell.run({ command: "env" })'), "Done."], null);
  Object.assign(project.env, { A_COPY: API_KEY, HARMLESS: "plain-value" });
  await project.pawl("agent", "Look", "--mode", "allow-all");
  expect(project.api.requests[1]?.raw).toContain("plain-value");
  expect(project.api.requests[1]?.raw).not.toContain(API_KEY);
});

test.each([
  [false, []],
  [true, ["files__read_text_file"]],
])("read-only takes hints, and a server's own word only with trust (%s)", async (trust, believed) => {
  const files = { command: FILESYSTEM_SERVER, args: ["."], trust };
  const config = { mcpServers: { files }, hints: { readOnly: ["files.create_directory"] } };
  const project = await agentProject(["Done."], config);
  await project.pawl("search", "directory");
  await project.pawl("agent", "Look", "--mode", "read-only", "--tools", "native");
  const offered = project.api.requests[0]?.tools.filter((name) => /read_text_file|create_directory/.test(name));
  expect(offered?.sort()).toEqual(["files__create_directory", ...believed]);
});

test("--remove removes a conversation, and a start removes those past the retention's age", async () => {
  const project = await agentProject(["One.", "Two."], null);
  const { id } = (await project.json("agent", "One")).value;
  expect((await project.json("agent", "--remove", id.slice(0, 6))).value).toEqual({ removed: id });
  expect((await project.pawl("agent", "--remove", id)).stderr).toContain("There is no conversation");
  project.write("pawl.json", JSON.stringify({ retention: { keepDays: 1e-9, automatic: false } }));
  await project.pawl("agent", "Two");
  expect((await project.json("agent", "--list")).value).toHaveLength(1);
  project.write("pawl.json", JSON.stringify({ retention: { keepDays: 1e-9 } }));
  expect((await project.json("agent", "--list")).value).toEqual([]);
});

test("an editor logs out, and deletes an open conversation by its whole id", async () => {
  const editor = await startEditor(await agentProject(["Hello."], null));
  const { sessionId } = await editor.open();
  await editor.prompt(sessionId, "/logout");
  await expect(editor.prompt(sessionId, "Hi")).rejects.toMatchObject({ code: -32000 });
  await editor.agent.request("session/delete", { sessionId: sessionId.slice(0, 4) });
  expect((await editor.agent.request("session/list", {})).sessions).toHaveLength(1);
  await editor.agent.request("session/delete", { sessionId });
  expect((await editor.agent.request("session/list", {})).sessions).toEqual([]);
});
