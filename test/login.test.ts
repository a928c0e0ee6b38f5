import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startProtectedServer } from "./servers/authority.ts";
import { createProject, writeFile } from "./support/project.ts";

const WRITE = ["run", "--yes", "-e", "return await shop.write({})"];

async function setUp() {
  const server = await startProtectedServer();
  const project = createProject({ mcpServers: { shop: { url: server.mcp.url } } });
  project.env.BROWSER = project.write("browser.mjs", `#!${process.execPath}\nawait fetch(process.argv[2]);`);
  chmodSync(project.env.BROWSER, 0o755);
  return { server, project };
}

test("a run says to log in, the browser does it, processes share one refresh, and no token is journaled", async () => {
  const { server, project } = await setUp();
  expect(JSON.stringify((await project.json(...WRITE)).value.error)).toMatch(/login shop/);
  expect((await project.json("login", "shop")).value).toEqual({ name: "shop", loggedIn: true, scope: "read" });
  server.accessTokens.clear();
  const runs = await Promise.all([project.json(...WRITE), project.json(...WRITE), project.json(...WRITE)]);
  expect(runs.map(({ value }) => value.result)).toEqual(["written", "written", "written"]);
  expect(server.refreshes).toBe(1);
  const home = join(project.folder, ".pawl");
  const stored = readdirSync(home)
    .filter((name) => name.startsWith("pawl.db"))
    .map((name) => readFileSync(join(home, name), "latin1"));
  expect(server.issued.filter((token) => stored.join().includes(token))).toEqual([]);

  expect((await project.pawl("login", "shop", "--logout")).stdout).toBe("Logged out of shop.\n");
  expect(readdirSync(join(home, "logins"))).toEqual([]);
  expect(JSON.stringify((await project.json(...WRITE)).value.error)).toMatch(/login shop/);
});

test("with no browser the redirect is pasted, and one with another state is refused either way", async () => {
  const { project } = await setUp();
  const login = project.start("login", "shop", "--no-browser");
  let said = "";
  login.process.stderr.on("data", (text) => {
    said += text;
  });
  await login.sees("Paste that page's address");
  const page = await fetch(String(/http:\S+/.exec(said)), { redirect: "manual" });
  const redirect = String(page.headers.get("location"));
  expect((await fetch(`${redirect}x`)).status).toBe(400);
  login.type(`${redirect}x\n`);
  await login.sees("not this login's redirect");
  login.type(` ${redirect}\r\n`);
  expect(await login.ended).toMatchObject({ status: 0, stdout: "Logged in to shop with the scope: read\n" });
  expect((await project.json(...WRITE)).value.result).toBe("written");
});

test.each([
  ["shpo", 'Did you mean "shop"?'],
  ["local", 'has no "url"'],
  ["keyed", "has an Authorization header"],
])("logging in to %s is refused with the reason", async (name, reason) => {
  const { url } = (await startProtectedServer()).mcp;
  const mcpServers = {
    shop: { url },
    local: { command: "node" },
    keyed: { url, headers: { Authorization: "Bearer k" } },
  };
  expect(await createProject({ mcpServers }).pawl("login", name)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(reason),
  });
});

test("one login serves a server of the user's in every project, and no project's server of that name", async () => {
  const { server, project } = await setUp();
  const config = JSON.stringify({ mcpServers: { shop: { url: server.mcp.url } } });
  writeFile(join(String(project.env.HOME), ".config/pawl/pawl.json"), config);
  project.write("pawl.json", "{}");
  await project.pawl("login", "shop");
  expect(existsSync(join(project.folder, ".pawl/logins"))).toBe(false);
  const runIn = async (text: string) =>
    (await project.json(...WRITE, "--config", writeFile(join(project.root, "other/pawl.json"), text))).value;
  expect((await runIn("{}")).result).toBe("written");
  expect(JSON.stringify((await runIn(config)).error)).toMatch(/login shop/);
});
