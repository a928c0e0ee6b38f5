import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PAWL, scratchFolder, writeFile } from "../../../test/support/project.ts";
import { isPawl } from "./is-pawl.ts";
import { machineAt } from "./machine.ts";
import { CLIENTS, surveyClients } from "./survey.ts";

const SERVERS = JSON.stringify({ mcpServers: { a: { command: "a" } }, servers: { a: { command: "a" } } });

test.each([
  ["darwin", "Library/Application Support/Claude/claude_desktop_config.json", "claude-desktop"],
  ["darwin", "Library/Application Support/Code/User/mcp.json", "vscode"],
  ["win32", "AppData/Roaming/Claude/claude_desktop_config.json", "claude-desktop"],
  ["win32", "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json", "claude-desktop"],
  ["win32", "AppData/Roaming/Code - Insiders/User/mcp.json", "vscode"],
  ["win32", ".cursor/mcp.json", "cursor"],
  ["linux", "work/.cursor/mcp.json", "cursor"],
  ["linux", "work/.mcp.json", "claude-code"],
] as const)("on %s, %s is read as %s's", (platform, path, id) => {
  const home = scratchFolder();
  writeFile(join(home, path), SERVERS);
  const machine = machineAt(
    join(home, "work/src"),
    { [platform === "win32" ? "USERPROFILE" : "HOME"]: home },
    platform,
  );
  const found = surveyClients(CLIENTS, machine, PAWL).surveys.flatMap(({ servers }) => servers);
  expect(found.map(({ client, table }) => [client.id, table.level])).toEqual([
    [id, path.startsWith("work") ? "project" : "user"],
  ]);
});

test("Claude Code's own choices for a project are read", () => {
  const home = scratchFolder();
  const project = join(home, "work");
  writeFile(join(project, ".mcp.json"), SERVERS);
  const own = { mcpServers: { b: { command: "b" } }, disabledMcpjsonServers: ["a"], disabledMcpServers: ["c"] };
  writeFile(
    join(home, ".claude.json"),
    JSON.stringify({ projects: { [project]: own, "/other": JSON.parse(SERVERS) } }),
  );
  const [claude] = surveyClients(CLIENTS, machineAt(project, { HOME: home }), PAWL).surveys;
  expect(claude?.servers.map(({ entry }) => entry)).toEqual([{ command: "b" }, { command: "a", disabled: true }]);
  expect(claude?.permissions).toEqual([{ verdict: "deny", level: "project", pattern: "mcp__c__*" }]);
});

test.each([
  [true, "pawl", "--config", "a b.json", "mcp"],
  [true, "C:\\Program Files\\nodejs\\PAWL.CMD", "mcp"],
  [true, "npx", "-y", "./pawl-0.1.0.tgz", "mcp"],
  [true, "npx", "github:someone/pawl#main", "mcp"],
  [true, "npm", "exec", "pawl@latest", "--", "mcp"],
  [true, "bash", "-lc", "cd ~/app && exec node '/opt/my pawl/dist/pawl.js' mcp"],
  [false, "mcp-server-filesystem", "/home/me/pawl"],
  [false, "uv", "--directory", "/src/pawl", "run", "mcp"],
  [false, "pawlish", "mcp"],
])("it is %s that Pawl is started by %s %s %s", (expected, command, ...args) => {
  expect(isPawl("tools", { command, args }, PAWL)).toBe(expected);
});

test("Pawl is known behind a link, a wrapper and its own token", () => {
  const folder = scratchFolder();
  symlinkSync(PAWL, join(folder, "gateway"));
  const entries = [
    { command: [join(folder, "gateway"), "mcp"] },
    { command: writeFile(join(folder, "start.sh"), '#!/bin/sh\nexec pawl "$@"\n'), args: ["mcp"] },
    { url: "http://127.0.0.1:9/mcp", bearer_token_env_var: "PAWL_AGENT_TOKEN" },
  ];
  expect(entries.map((entry) => isPawl("tools", entry, PAWL))).toEqual([true, true, true]);
});

test("an object where text belongs spoils only its own entry", () => {
  const home = scratchFolder();
  const odd = { toString: 1 };
  const url = "http://127.0.0.1:9";
  const mcpServers = {
    a: { url, type: odd },
    b: { url, headers: { h: odd } },
    c: { url, oauth: { callbackPort: odd } },
  };
  writeFile(join(home, ".claude.json"), JSON.stringify({ mcpServers }));
  const [claude] = surveyClients(CLIENTS, machineAt(home, { HOME: home }), PAWL).surveys;
  expect(claude?.untranslatable.map(({ name }) => name)).toEqual(["a", "b"]);
  expect(claude?.servers.map(({ entry }) => entry)).toEqual([{ url }]);
});
