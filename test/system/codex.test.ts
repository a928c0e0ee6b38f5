import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { environmentSuite } from "../../src/environment/environment.suite.ts";
import { eventually, subjectOf } from "../../src/environment/subject.suite.ts";
import { toSandbox } from "../../src/environment/wire/sandbox.ts";
import { startChild } from "../support/child.ts";
import { client, dialPlainly, ownServer, startListener, startProxy } from "../support/exec-server.ts";
import { scratchFolder, writeFile } from "../support/project.ts";
import { codexVariables, installCodex } from "./codex/program.mjs";

const home = mkdtempSync(join(tmpdir(), "pawl-codex-"));
let codex: string;
let server: Awaited<ReturnType<typeof startListener>>;

beforeAll(async () => {
  codex = installCodex();
  server = await startListener(codex, ["exec-server", "--listen", "ws://127.0.0.1:0"], codexVariables(home));
});
afterAll(async () => {
  await server.stop();
  rmSync(home, { recursive: true });
});

environmentSuite("codex exec-server", () => client({ url: server.url }));

test("our client resumes on Codex's server, across a lost answer and an exit that it missed", async () => {
  const proxy = await startProxy(server.url);
  const { start, folder } = await subjectOf(() => client({ url: proxy.url }));
  proxy.cutAt = /sandboxType/;
  const script = "echo a; read -r line; echo $line; until [ -e go ]; do sleep 0.02; done; echo c; touch done; exit 4";
  const { child, text, printed } = await start(script, { stdin: true });
  proxy.cutAt = /accepted/;
  await child.write("b\n");
  await printed("b");
  proxy.refusing = true;
  proxy.cut();
  writeFile(`${folder}/go`, "");
  await eventually(() => expect(existsSync(`${folder}/done`)).toBe(true));
  proxy.refusing = false;
  expect([await child.closed, text(), proxy.cuts]).toEqual([4, "a\nb\nc\n", 2]);
});

test("where Codex's server cannot make up for a drop, our client says so", async () => {
  const proxy = await startProxy(server.url);
  const { start, folder, fs } = await subjectOf(() => client({ url: proxy.url }));
  proxy.cutAt = /"result"/;
  await expect(fs.writeFile(`${folder}/a`, Buffer.from("a"))).rejects.toMatchObject({ code: "environment_lost" });
  const { child } = await start("until [ -e go ]; do sleep 0.02; done; seq 1000000; touch done; sleep 600");
  proxy.refusing = true;
  proxy.cut();
  writeFile(`${folder}/go`, "");
  await eventually(() => expect(existsSync(`${folder}/done`)).toBe(true));
  proxy.refusing = false;
  await expect(child.closed).rejects.toMatchObject({ code: "environment_lost" });
});

test.each(["Codex's", "our"])("%s server enforces a confinement from our client", async (whose) => {
  const url = whose === "our" ? (await ownServer()).url : server.url;
  const { run, put, folder, get } = await subjectOf(() => client(url));
  await put({ "in/kept": "kept", "in/secret/a": "secret", out: "out" });
  const confinement = {
    writable: [`${folder}/in`],
    readOnly: [`${folder}/in/kept`, `${folder}/in/absent`],
    hidden: [`${folder}/in/secret`],
    network: false,
  };
  const script = "for f in in/new in/kept out; do printf changed > $f; done; cat in/secret/a";
  expect((await run(script, { confinement })).stdout).toBe("");
  expect([await get("in/new"), await get("in/kept"), await get("out")]).toEqual(["changed", "kept", "out"]);
  expect((await run("true", { confinement: { writable: [], network: true } })).code).toBe(0);
});

test("our server confines a filesystem call, through a link too", async () => {
  const folder = scratchFolder();
  mkdirSync(`${folder}/in`);
  symlinkSync(writeFile(`${folder}/out`, "out"), `${folder}/in/link`);
  const peer = await dialPlainly((await ownServer()).url);
  await peer.greet();
  const sandbox = toSandbox({ writable: [`${folder}/in`], network: false }, folder);
  const call = (method: string, name: string) =>
    peer.call(method, { path: pathToFileURL(`${folder}/${name}`).href, dataBase64: btoa("new"), sandbox });
  expect(await call("fs/createDirectory", "in/a")).toHaveProperty("result");
  expect(await call("fs/writeFile", "in/a/b")).toHaveProperty("result");
  expect((await call("fs/readFile", "in/a/b")).result).toEqual({ dataBase64: btoa("new") });
  expect(await call("fs/writeFile", "in/link")).toHaveProperty("error");
  expect(await call("fs/remove", "out")).toHaveProperty("error");
  expect(readFileSync(`${folder}/out`, "utf8")).toBe("out");
});

/** A model that asks for one command, and then says that it is done. */
async function startModel(cmd: string) {
  const outputs: string[] = [];
  const model = createServer(async (request, response) => {
    if (!request.url?.endsWith("/responses")) return void response.writeHead(404).end();
    const output = (await json(request)).input.find(({ type }) => type === "function_call_output")?.output;
    if (output) outputs.push(output);
    const item = output
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }
      : {
          type: "function_call",
          call_id: "c1",
          name: "exec_command",
          arguments: JSON.stringify({ cmd, login: false }),
        };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of [
      { type: "response.created", response: { id: "r" } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: "r" } },
    ]) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void model.close());
  await once(model, "listening");
  return { outputs, url: `http://127.0.0.1:${model.address().port}/v1` };
}

test.each([
  ["danger-full-access", true],
  ["workspace-write", true],
  ["read-only", false],
])("the real Codex runs a command on our server, in %s mode", async (mode, writes) => {
  const cwd = scratchFolder();
  const ours = await ownServer({ args: ["--no-auth"], env: { WHERE: "on-pawl" } });
  const model = await startModel("echo ran-$WHERE; touch made");
  const settings = `model = "mock"
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "${model.url}", wire_api = "responses" }`;
  const env = { ...codexVariables(scratchFolder(), settings), CODEX_EXEC_SERVER_URL: ours.url };
  const child = startChild(codex, ["exec", "--skip-git-repo-check", "--sandbox", mode, "Run it."], { cwd, env });
  child.process.stdin.end();
  expect(await child.ended).toMatchObject({ status: 0, stdout: "Done.\n" });
  expect(model.outputs).toEqual([expect.stringContaining("ran-on-pawl")]);
  expect(existsSync(`${cwd}/made`)).toBe(writes);
});
