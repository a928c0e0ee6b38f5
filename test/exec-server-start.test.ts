import { expect, onTestFinished, test } from "vitest";
import { chooseEnvironment } from "../src/environment/choose.ts";
import { createDeferredEnvironment } from "../src/environment/remote/deferred.ts";
import { renewing } from "../src/environment/remote/renewing.ts";
import { eventually } from "../src/environment/subject.suite.ts";
import { client, ownServer, startProxy, TOKEN } from "./support/exec-server.ts";
import { PAWL, scratchFolder, writeFile } from "./support/project.ts";

const UNAVAILABLE = { code: "environment_unavailable" };
const saying = (text: string) => ({ ...UNAVAILABLE, message: expect.stringContaining(text) });

test("a lazy environment is started by its use, but not by its status or by fsNow", async () => {
  const proxy = await startProxy((await ownServer()).url);
  const environment = client(proxy.url, { programs: { ripgrep: "/opt/rg" } });
  await expect(environment.fsNow.stat("/")).rejects.toMatchObject(UNAVAILABLE);
  expect([await environment.status(), proxy.connections]).toEqual([{ state: "pending" }, 0]);
  expect((await environment.info()).programs).toEqual({ node: process.execPath, pawl: PAWL, ripgrep: "/opt/rg" });
});

test("one that starts in the background tells its subscribers", async () => {
  const environment = client((await ownServer()).url, { start: "background" });
  expect(await new Promise(environment.subscribe)).toBe("connected");
});

test("a failed start is final, and names its cause but no secret", async () => {
  const proxy = await startProxy((await ownServer()).url);
  const environment = client({ url: `${proxy.url}/?key=hush`, token: "hush" });
  for (const _ of [1, 2]) await expect(environment.ready()).rejects.toMatchObject(saying("token is missing or wrong"));
  expect([environment.address, proxy.connections]).toEqual([proxy.url, 1]);
  expect(JSON.stringify(await environment.status())).not.toContain("hush");
  await expect(client({ command: "no-such-program" }).ready()).rejects.toMatchObject(saying("ENOENT"));
  const refusing = client({ command: "sh", args: ["-c", "echo no route >&2"] });
  await expect(refusing.ready()).rejects.toMatchObject(saying("no route"));
});

test("a deferred environment makes calls wait for its address and its roots", async () => {
  const folder = scratchFolder();
  writeFile(`${folder}/s/SKILL.md`, "a skill");
  const { environment, ready, fail } = createDeferredEnvironment();
  onTestFinished(() => environment.close());
  const found = environment.discover();
  expect(await environment.status()).toEqual({ state: "pending" });
  await expect(environment.fsNow.stat("/")).rejects.toMatchObject(UNAVAILABLE);
  ready({ url: (await ownServer()).url, token: TOKEN }, [{ id: "mine", path: folder }]);
  fail(new Error("too late to count"));
  expect(await found).toMatchObject([{ id: "mine", skills: [{ instructions: { contents: "a skill" } }] }]);
});

test("a deferred environment that fails rejects the calls that wait", async () => {
  const { environment, fail } = createDeferredEnvironment();
  const waiting = environment.fs.stat("/");
  fail(new Error("no capacity"));
  await expect(waiting).rejects.toMatchObject(saying("no capacity"));
  expect(await environment.status()).toMatchObject({ state: "disconnected", error: UNAVAILABLE });
});

test("a renewing environment tries again after pauses that double, and after a final loss", async () => {
  const proxy = await startProxy((await ownServer()).url);
  let time = 0;
  const made: number[] = [];
  function make() {
    made.push(time);
    return client(proxy.url, { timing: { resumeMs: 0 } });
  }
  const environment = renewing(make, { firstMs: 1, maxMs: 4, now: () => time });
  proxy.refusing = true;
  for (; time < 15; time++) await expect(environment.ready()).rejects.toMatchObject(UNAVAILABLE);
  expect(made).toEqual([0, 1, 3, 7, 11]);
  proxy.refusing = false;
  expect(await environment.status()).toMatchObject({ state: "disconnected" });
  await environment.ready();

  proxy.refusing = true;
  proxy.cut();
  await eventually(async () => expect((await environment.status()).error?.message).toContain("not be resumed"));
  proxy.refusing = false;
  time += 4;
  expect(await environment.fs.stat("/")).toMatchObject({ kind: "directory" });
  expect(made).toHaveLength(7);
});

test.each([
  [undefined, undefined, "local"],
  [undefined, "  ", "local"],
  [undefined, " None ", undefined],
  [undefined, "ws://user:secret@127.0.0.1:1", "ws://127.0.0.1:1"],
  ["local", "ws://127.0.0.1:1", "local"],
  ["none", "ws://127.0.0.1:1", undefined],
])("the setting %j with the variable %j chooses %j", (environment, variable, address) => {
  expect(chooseEnvironment({ environment }, { PAWL_EXEC_SERVER_URL: variable })?.address).toBe(address);
});

test("the chosen environment takes its token from the variables, and a bad address is refused at once", async () => {
  const variables = { PAWL_EXEC_SERVER_URL: (await ownServer()).url, PAWL_EXEC_TOKEN: TOKEN };
  const environment = chooseEnvironment({}, variables);
  onTestFinished(() => environment?.close());
  expect(await environment?.fs.stat("/")).toMatchObject({ kind: "directory" });
  expect(() => chooseEnvironment({ environment: "localhost:4500" }, {})).toThrow("no WebSocket URL");
});
