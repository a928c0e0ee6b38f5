import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { inject } from "vitest";
import { CHECKOUT, createProject, writeFile } from "./project.ts";

export const TEST_SERVER = { command: process.execPath, args: [inject("stdioServerFile")] };

/** Its tools make no claims. It writes $TOKEN to the file that its argument names. */
export const PLAIN_SERVER = join(CHECKOUT, "test/servers/unannotated.mjs");

export const USER_CONFIG = ".config/pawl/pawl.json";

/** A project with no config, whose home folder holds these files. */
export function withClients(files: Record<string, string | object> = {}) {
  const project = createProject(null);
  const home = String(project.env.HOME);
  const textOf = (content: string | object) =>
    typeof content === "string" ? content : JSON.stringify(content, null, 2);
  const put = (name: string, content: string | object) => writeFile(join(home, name), textOf(content));
  for (const [name, content] of Object.entries(files)) put(name, content);
  const text = (name: string) => readFileSync(join(home, name), "utf8");
  return {
    ...project,
    home,
    put,
    text,
    read: (name: string) => parse(text(name)),
    putInProject: (name: string, content: string | object) => project.write(name, textOf(content)),
    readInProject: (name: string) => parse(readFileSync(join(project.folder, name), "utf8")),
  };
}
