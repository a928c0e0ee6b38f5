import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { eventually, isRunning, subjectOf } from "../src/environment/subject.suite.ts";
import { client, dialPlainly, ownServer, plainClient, SEEDS, seeded, TOKEN } from "./support/exec-server.ts";
import { createProject, PAWL, scratchFolder, writeFile } from "./support/project.ts";

const uri = (path: string) => pathToFileURL(path).href;
const shell = (script: string, more = {}) => ({
  processId: "p",
  argv: ["sh", "-c", script],
  cwd: "file:///",
  env: { PATH: "/usr/bin:/bin" },
  tty: false,
  ...more,
});
const textOf = (chunks: { chunk: string }[]) => chunks.map(({ chunk }) => atob(chunk)).join("");

async function greeted() {
  const server = await ownServer();
  const peer = await dialPlainly(server.url);
  const { sessionId } = (await peer.greet()).result;
  return { ...peer, server, sessionId };
}

function onStdio() {
  const child = spawn(process.execPath, [PAWL, "exec-server", "--listen", "stdio"]);
  onTestFinished(() => void child.kill());
  const peer = plainClient((text) => child.stdin.write(`${text}\n`));
  createInterface(child.stdout).on("line", peer.receive);
  return { ...peer, child };
}

test("a listener needs a token unless told otherwise, and never serves a browser", async () => {
  const project = createProject(null);
  const refused = await project.pawl("exec-server", "--listen", "ws://127.0.0.1:0");
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("PAWL_EXEC_TOKEN") });
  expect((await project.pawl("exec-server", "--listen", "4500")).stderr).toContain("ws://IP:PORT");

  const { url } = await ownServer();
  await expect(dialPlainly(url, {})).rejects.toThrow("401");
  await expect(dialPlainly(url, { authorization: `Bearer ${TOKEN}x` })).rejects.toThrow("401");
  expect((await fetch(`${url.replace("ws", "http")}/readyz`)).status).toBe(200);
  const open = await ownServer({ args: ["--no-auth"] });
  await expect(dialPlainly(open.url, { origin: "http://localhost" })).rejects.toThrow("403");
  expect(await (await dialPlainly(open.url, {})).greet()).toHaveProperty("result.sessionId");
});

test("it reads no config, makes no state, and keeps its token from its children", async () => {
  const home = scratchFolder();
  const { url } = await ownServer({ env: { HOME: home }, args: ["--config", writeFile(`${home}/pawl.json`, "{{")] });
  const { run } = await subjectOf(() => client(url));
  expect((await run("env")).stdout).not.toContain(TOKEN);
  expect(readdirSync(home)).toEqual(["pawl.json"]);
});

test("SIGTERM, or the end of stdin, ends it cleanly with its processes", async () => {
  const [socket, stdio] = [await greeted(), onStdio()];
  await stdio.greet();
  const stop = { socket: socket.server.stop, stdio: () => once(stdio.child.stdin.end() && stdio.child, "exit") };
  for (const [peer, end] of [
    [socket, stop.socket],
    [stdio, stop.stdio],
  ]) {
    await peer.call("process/start", shell("echo $$; exec sleep 600"));
    const pid = Number(textOf((await peer.call("process/read", { processId: "p", waitMs: 30_000 })).result.chunks));
    expect(isRunning(pid)).toBe(true);
    expect(await end()).toEqual([0, null]);
    await eventually(() => expect(isRunning(pid)).toBe(false));
  }
});

test("a plain client can resume, read what it missed and repeat a write, and a long read holds nothing up", async () => {
  const first = await greeted();
  const write = { processId: "p", chunk: btoa("ab"), writeId: "w" };
  await first.call("process/start", shell("head -c 4", { pipeStdin: true }));
  void first.call("process/read", { processId: "p", waitMs: 600_000 });
  await first.call("process/write", write);
  const second = await dialPlainly(first.server.url);
  expect((await second.greet(first.sessionId)).error.code).toBe(-32010);
  first.socket.terminate();
  await eventually(async () => expect(await second.greet(first.sessionId)).toHaveProperty("result"));
  await second.call("process/write", write);
  await second.call("process/write", { ...write, chunk: btoa("cd"), writeId: "x" });
  await eventually(() => expect(second.others.at(-1)?.method).toBe("process/closed"));
  const { result } = await second.call("process/read", { processId: "p" });
  expect([textOf(result.chunks), result.nextSeq, result.exitCode, result.closed]).toEqual(["abcd", 4, 0, true]);
});

test("a policy filters the variables that a process inherits", async () => {
  const peer = await dialPlainly((await ownServer({ env: { X_KEY: "1", X_ONE: "1", X_TWO: "2" } })).url);
  await peer.greet();
  const envPolicy = { inherit: "all", exclude: ["*_t?o"], set: { X_SET: "3" }, includeOnly: ["x_*"] };
  await peer.call("process/start", shell("env | grep -E '^(X_|HOME)' | sort", { envPolicy }));
  const { result } = await peer.call("process/read", { processId: "p", waitMs: 30_000 });
  expect(textOf(result.chunks)).toBe("X_ONE=1\nX_SET=3\n");
});

test("a profile that cannot be enforced is refused, on processes and on files", async () => {
  const { call } = await greeted();
  const folder = scratchFolder();
  const root = { path: { type: "special", value: { kind: "root" } }, access: "read" };
  const profile = (...entries: object[]) => ({
    permissions: { type: "managed", network: "restricted", file_system: { type: "restricted", entries } },
  });
  const path = uri(`${folder}/a`);
  const globbed = profile(root, { path: { type: "glob_pattern", pattern: "*.env" }, access: "deny" });
  const requests = [
    ["process/start", shell(`touch ${folder}/a`, { sandbox: globbed })],
    ["process/start", shell(`touch ${folder}/a`, { sandbox: profile() })],
    ["process/start", shell(`touch ${folder}/a`, { sandbox: { permissions: { type: "external" } } })],
    ["process/start", shell(`touch ${folder}/a`, { enforceManagedNetwork: true })],
    ["fs/writeFile", { path, dataBase64: "", sandbox: globbed }],
    ["fs/open", { handleId: "h", path, mode: "replace", sandbox: profile(root) }],
    ["fs/readFile", { path, sandbox: profile(root, { path: { type: "path", path }, access: "deny" }) }],
  ] as const;
  for (const [method, params] of requests)
    expect((await call(method, params)).error.message).toContain("cannot enforce");
  expect(readdirSync(folder)).toEqual([]);
});

/** Requests that each have one fault. Were one carried out all the same, it would touch only `folder`. */
function* faultyFrames(seed: number, folder: string) {
  const random = seeded(seed);
  const pick = <T>(items: readonly T[]) => items[random(items.length)] as T;
  const path = uri(`${folder}/file`);
  const sound = Object.entries({
    "process/start": { ...shell("true"), cwd: uri(folder) },
    "process/write": { processId: "p", chunk: "", writeId: "w" },
    "process/signal": { processId: "p", signal: "interrupt" },
    "fs/writeFile": { path, dataBase64: "" },
    "fs/readBlock": { handleId: "h", offset: 0, len: 1 },
    "fs/walk": { path, options: { maxDepth: 1, maxEntries: 1 } },
    "pawl/replay": { processId: "p", afterSeq: 0 },
    "pawl/once": { key: 1, method: "fs/readFile", forget: [] },
  });
  for (let n = 0; n < 1000; n++) {
    const [method, params] = pick(sound);
    const whole = JSON.stringify({ id: "f", method, params });
    const spoilt = { ...params, [pick(Object.keys(params))]: pick([null, undefined, -1.5, 1e300, [[]], { a: {} }]) };
    yield pick([
      () => `{${Buffer.from(Array.from({ length: random(200) }, () => 11 + random(245))).toString("latin1")}{`,
      () => whole.slice(0, 1 + random(whole.length - 1)),
      () => JSON.stringify(pick([null, 1, "text", [], {}, { id: {} }, { id: "f", result: 1 }, { method }])),
      () => JSON.stringify({ id: "f", method: pick(["__proto__", "constructor", "", "initialize", 7]), params }),
      () => JSON.stringify({ id: "f", method, params: spoilt }),
      () => JSON.stringify({ id: "f", method, params: spoilt }),
      () => JSON.stringify({ id: "f", method: "fs/writeFile", params: { path, dataBase64: pick(["a", "!!!!"]) } }),
      () =>
        JSON.stringify({ id: "f", method: "fs/readFile", params: { path: pick([folder, `${path}%00`, `${path}%`]) } }),
      () => `{"id":"f","method":"${method}","params":${"[".repeat(20_000)}${"]".repeat(20_000)}}`,
    ])();
  }
  yield `[${"{},".repeat(1_000_000)}0]`;
}

test.each(SEEDS)("malformed and oversized frames each get an error, and end nothing (seed %i)", async (seed) => {
  const folder = scratchFolder();
  const frames = [...faultyFrames(seed, folder)];
  const oversized = "x".repeat(64 * 2 ** 20 + 1);
  const [socket, stdio] = [await greeted(), onStdio()];
  await stdio.greet();
  for (const frame of frames) socket.socket.send(frame, { binary: frame.length % 2 === 0 });
  for (const frame of [...frames, oversized]) stdio.child.stdin.write(`${frame}\n`);
  for (const [peer, count] of [
    [socket, frames.length],
    [stdio, frames.length + 1],
  ] as const) {
    await eventually(() => expect(peer.others.length).toBe(count));
    expect(peer.others.filter(({ error }) => !(error?.code < 0))).toEqual([]);
    expect((await peer.call("environment/status")).result).toEqual({ status: "ready" });
  }
  expect(readdirSync(folder)).toEqual([]);

  // A fault in the WebSocket layer closes that connection, with the code for it.
  for (const [frame, code] of [
    [oversized, 1009],
    [Buffer.of(0xff), 1007],
  ] as const) {
    const other = await dialPlainly(socket.server.url);
    other.socket.send(frame, { binary: false });
    expect((await once(other.socket, "close"))[0]).toBe(code);
  }
  expect(await socket.call("environment/status")).toHaveProperty("result");
});

test("past the limit of requests in flight more are refused, but a process can still be ended", async () => {
  const { call } = await greeted();
  await call("process/start", shell("sleep 600"));
  const reads = Array.from({ length: 2049 }, () => call("process/read", { processId: "p", waitMs: 600_000 }));
  expect((await reads[2048]).error.message).toContain("Too many requests");
  expect((await call("process/terminate", { processId: "p" })).result).toEqual({ running: true });
  expect((await reads[0]).result).toMatchObject({ exitCode: 137 });
});
