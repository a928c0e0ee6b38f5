import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import {
  createRemoteEnvironment,
  type RemoteAddress,
  type RemoteOptions,
} from "../../src/environment/remote/environment.ts";
import { PAWL } from "./project.ts";

export const TOKEN = "a token for the tests";

/** Starts a server that prints its URL. */
export async function startListener(command: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(command, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const [url] = await once(createInterface(child.stdout), "line");
  function stop() {
    child.kill();
    return exited;
  }
  return { url: String(url), child, stop };
}

export function startPawlServer({ port = 0, args = [] as string[], env = {} } = {}) {
  return startListener(process.execPath, [PAWL, "exec-server", "--listen", `ws://127.0.0.1:${port}`, ...args], {
    ...process.env,
    PAWL_EXEC_TOKEN: TOKEN,
    ...env,
  });
}

/** A server for this test alone. */
export async function ownServer(options?: Parameters<typeof startPawlServer>[0]) {
  const server = await startPawlServer(options);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

export function client(address: string | RemoteAddress, options?: RemoteOptions) {
  const environment = createRemoteEnvironment(
    typeof address === "string" ? { url: address, token: TOKEN } : address,
    options,
  );
  onTestFinished(() => environment.close());
  return environment;
}

/** PAWL_WIRE_SEEDS=20 tries more cuts and faulty frames than a routine run has time for. */
export const SEEDS = Array.from({ length: Number(process.env.PAWL_WIRE_SEEDS ?? 1) }, (_, index) => index + 1);

/** Numbers below `limit`, the same for the same seed. */
export function seeded(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** Stands before a server, and cuts each connection once `budget()` bytes have passed, both ways counted. */
export async function startProxy(target: string, budget = () => Infinity) {
  const pairs = new Set<Socket[]>();
  const cutAll = () => {
    for (const socket of [...pairs].flat()) socket.destroy();
  };
  const proxy = {
    url: "",
    cuts: 0,
    connections: 0,
    /** Turns new connections away. */
    refusing: false,
    /** Cuts the connection in place of passing on bytes from the server that match this. */
    cutAt: undefined as RegExp | undefined,
    cut: cutAll,
    /** The present connections stay open and carry nothing. */
    silence() {
      for (const socket of [...pairs].flat()) socket.removeAllListeners("data").removeAllListeners("close");
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    proxy.connections++;
    if (proxy.refusing) return void near.destroy();
    const far = connect({ host: "127.0.0.1", port: Number(new URL(target).port), noDelay: true });
    pairs.add([near, far]);
    let left = budget();
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      from.on("error", () => {}).on("close", () => to.destroySoon());
      from.on("data", (data) => {
        if (left <= 0) return;
        if (from === far && proxy.cutAt?.test(data.toString("latin1"))) [left, proxy.cutAt] = [0, undefined];
        to.write(data.subarray(0, Math.min(left, data.length)));
        left -= data.length;
        if (left > 0) return;
        proxy.cuts++;
        from.destroy();
      });
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    cutAll();
  });
  proxy.url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}

/** Speaks the protocol by hand, as a client with no extensions would. */
export function plainClient(send: (text: string) => void) {
  const waiting = new Map();
  const others = [];
  let nextId = 1;
  function call(method: string, params?: unknown) {
    const id = nextId++;
    send(JSON.stringify({ id, method, params }));
    return new Promise((resolve) => waiting.set(id, resolve));
  }
  return {
    call,
    /** Notifications, and answers to no request. */
    others,
    receive(text: unknown) {
      const message = JSON.parse(String(text));
      if (waiting.has(message.id)) waiting.get(message.id)(message);
      else others.push(message);
    },
    async greet(resumeSessionId?: string) {
      const answer = await call("initialize", { clientName: "test", resumeSessionId });
      if (answer.result) send('{"method":"initialized"}');
      return answer;
    },
  };
}

export async function dialPlainly(url: string, headers: Record<string, string> = { authorization: `Bearer ${TOKEN}` }) {
  const socket = new WebSocket(url, { headers });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  const peer = plainClient((text) => socket.send(text));
  socket.on("message", peer.receive).on("error", () => {});
  return { ...peer, socket };
}
