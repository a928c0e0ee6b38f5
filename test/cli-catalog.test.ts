import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { CHECKOUT, createProject, FILESYSTEM_SERVER } from "./support/project.ts";

runCommandsInProcess();

const mcpServers = {
  files: { command: FILESYSTEM_SERVER, args: ["."], trust: true },
  gone: { command: "no-such-server" },
};

test("search finds a real server's tool from a sentence, and says which server it could not ask", async () => {
  const { json, pawl } = createProject({ mcpServers });
  const { status, value } = await json("search", "please move a file somewhere else", "--limit", "3");
  expect([status, value.results.length]).toEqual([0, 3]);
  expect(value.results[0]).toMatchObject({
    path: "files.move_file",
    connector: "files",
    name: "move_file",
    asks: "always",
  });
  expect(await pawl("search", "move", "file")).toMatchObject({
    stdout: expect.stringContaining("destination: string"),
    stderr: expect.stringContaining("gone was not searched"),
  });
});

test("describe keeps to its budget, and what it left out can be asked for", async () => {
  const { json, pawl } = createProject({ mcpServers });
  const { value } = await json("describe", "files", "--max-length", "2000");
  expect(value.text.length).toBeLessThanOrEqual(2000);
  expect((await pawl("describe", value.omitted[0])).status).toBe(0);
  expect(await pawl("describe", "files.move_fiel")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("files.move_file"),
  });
});

test("types prints declarations that compile alone, and that catch a wrong call", async () => {
  const { pawl, write, folder } = createProject({ mcpServers });
  write("tools.d.ts", (await pawl("types")).stdout);
  const compile = (code: string) => {
    write("program.ts", code);
    const compiler = join(CHECKOUT, "node_modules/typescript/bin/tsc");
    return spawnSync(process.execPath, [compiler, "--strict", "--noEmit", "tools.d.ts", "program.ts"], {
      cwd: folder,
      encoding: "utf8",
    }).stdout;
  };
  expect(compile('files.read_text_file({ path: "a" }); codemode.search("b");')).toBe("");
  expect(compile("files.read_text_file({ path: 1 });")).toContain("program.ts(1");
});
