// The two servers on loopback, given the same requests by the same small client.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { WebSocket } from "ws";
import { codexVariables, installCodex } from "../../test/system/codex/program.mjs";
import { measure } from "../measure.mjs";

const PAWL = fileURLToPath(new URL("../../dist/pawl.js", import.meta.url));
const LISTEN = ["exec-server", "--listen", "ws://127.0.0.1:0"];

/**
 * @param {import("../main.mjs").Context} context
 * @param {string[]} argv
 */
async function connect({ folder, defer }, [command, ...args]) {
  const server = spawn(command, args, { env: codexVariables(folder), stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  defer(() => server.kill() && exited);
  const [url] = await once(createInterface(server.stdout), "line");
  const socket = new WebSocket(url);
  defer(() => socket.terminate());
  await once(socket, "open");

  const messages = new EventEmitter();
  socket.on("message", (text) => {
    const { id, method, params, result } = JSON.parse(text);
    messages.emit(method ?? String(id), params ?? result);
  });
  const next = async (name) => (await once(messages, name))[0];
  let id = 0;
  function call(method, params) {
    socket.send(JSON.stringify({ id: ++id, method, params }));
    return next(String(id));
  }
  await call("initialize", { clientName: "bench" });
  socket.send('{"method":"initialized"}');

  return {
    async runTrue() {
      const params = {
        processId: `p${id}`,
        argv: ["true"],
        cwd: "file:///",
        env: { PATH: "/usr/bin:/bin" },
        tty: false,
      };
      const [exit] = await Promise.all([next("process/exited"), next("process/closed"), call("process/start", params)]);
      return exit.exitCode;
    },
    read: async (path) => atob((await call("fs/readFile", { path: pathToFileURL(path).href })).dataBase64),
  };
}

/** @type {import("../main.mjs").Group} */
export default async (context) => {
  const ours = await connect(context, [process.execPath, PAWL, ...LISTEN, "--no-auth"]);
  const theirs = await connect(context, [installCodex(), ...LISTEN]);
  const file = join(context.folder, "small.txt");
  const text = "a line of text\n".repeat(68);
  writeFileSync(file, text);

  const rows = [];
  for (const { name, run, expected, target } of [
    { name: "run `true`", run: (server) => server.runTrue(), expected: 0, target: 0.3 },
    { name: "read a 1 KB file", run: (server) => server.read(file), expected: text, target: 1.5 },
  ]) {
    const contenders = { pawl: { run: () => run(ours), expected }, codex: { run: () => run(theirs), expected } };
    const { pawl, codex } = await measure(contenders, { rounds: 101, warmUp: 20 });
    rows.push({ name, ms: pawl, against: "codex exec-server", againstMs: codex, target });
  }
  return rows;
};
