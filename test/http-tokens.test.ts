import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createProject } from "./support/project.ts";
import { serve } from "./support/serve.ts";

runCommandsInProcess();

test("a request whose token is revoked while its body is on the way is refused", async () => {
  const { project, agent, url } = await serve();
  const { token } = (await project.json("token", "create", "desk", "--role", "operator")).value;
  const { id } = await agent.run("return await bank.transfer({ amount: 5 })");
  const headers = { Authorization: `Bearer ${token}`, Expect: "100-continue" };
  const held = [`/v1/executions/${id}/approve`, "/mcp"].map((path) => request(url + path, { method: "POST", headers }));
  await Promise.all(held.map((each) => once(each, "continue")));
  await project.pawl("token", "revoke", "desk");
  const replies = await Promise.all(held.map((each) => once(each.end("{}"), "response")));
  expect(replies.map(([reply]) => reply.resume().statusCode)).toEqual([401, 401]);
  expect(project.ledger()).toEqual([]);
});

test("a token file in UTF-16 is read, and one that holds no token is refused by its name", async () => {
  const project = createProject();
  project.write(".pawl/token", "");
  const file = join(project.folder, ".pawl/token");
  writeFileSync(file, "\uFEFFmy-own-token\r\n", "utf16le");
  const { url, clientFor } = await serve(project);
  expect(await clientFor("my-own-token").whoami()).toMatchObject({ name: "owner" });
  expect((await project.pawl("list", "--server", url)).status).toBe(0);
  writeFileSync(file, "my-own\ntoken");
  const { status, stderr } = await project.pawl("list", "--server", url);
  expect([status, stderr.includes("token does not hold a token"), stderr.includes("my-own")]).toEqual([2, true, false]);
});
