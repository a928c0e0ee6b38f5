// Runs the examples in the docs: ```ts is a program, ```js a script or a tool module, and ```jsonc a config.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../src/setup/config-file.ts";
import { startChild } from "./support/child.ts";
import { runCommandsInProcess } from "./support/in-process.ts";
import { CHECKOUT, createProject, FILESYSTEM_SERVER } from "./support/project.ts";

runCommandsInProcess();

const pages = ["README.md", ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md"))
  .map((page) => ({ page, text: readFileSync(join(CHECKOUT, page), "utf8") }));

function examples(language: string) {
  return pages.flatMap(({ page, text }) =>
    [...text.matchAll(/^```(\w+).*\n([\s\S]*?)^```$/gm)]
      .filter((block) => block[1] === language)
      .map((block) => [`${page}:${text.slice(0, block.index).split("\n").length}`, String(block[2])] as const),
  );
}

test.each(examples("ts"))("the program at %s completes", async (_place, code) => {
  const project = createProject({ mcpServers: { files: { command: FILESYSTEM_SERVER, args: ["."], trust: true } } });
  const { value } = await project.json("run", "--yes", project.write("program.ts", code));
  expect(value.error).toBeUndefined();
  expect(value.status).toBe("completed");
});

test.each(examples("js"))("the module at %s runs", async (_place, code) => {
  const { folder, env, write } = createProject(null);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(CHECKOUT, join(folder, "node_modules/pawl"));
  for (const name of ["zod", "@modelcontextprotocol"]) {
    symlinkSync(join(CHECKOUT, "node_modules", name), join(folder, "node_modules", name));
  }
  const ended = await startChild(process.execPath, [write("example.mjs", code)], { cwd: folder, env }).ended;
  expect(ended).toMatchObject({ status: 0, stderr: "" });
});

test.each(examples("jsonc"))("the config at %s loads", async (_place, text) => {
  await expect(readConfigFile(createProject(null).write("pawl.json", text), {})).resolves.toHaveProperty("sources");
});

test("every link leads to a file that exists", () => {
  const links = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([\w./-]+)(?:#[\w-]+)?\)/g)].map((link) => join(dirname(page), String(link[1]))),
  );
  expect(links.filter((link) => !existsSync(join(CHECKOUT, link)))).toEqual([]);
});
