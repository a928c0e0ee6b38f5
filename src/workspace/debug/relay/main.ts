// Runs in the environment, and carries TCP connections to debug adapters over its own stdio.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../../../errors.ts";
import { createFrameReader, frame } from "../framing.ts";
import type { FromRelay, ToRelay } from "./messages.ts";

const LOOPBACK = "127.0.0.1";
const RETRY_MS = 25;

const sockets = new Map<number, Promise<Socket | undefined>>();
let serverPort: Promise<number> | undefined;

function send(message: FromRelay): boolean {
  return process.stdout.write(frame(message));
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function startServer(server: Extract<ToRelay, { server: unknown }>["server"]): Promise<number> {
  const port = server.port || (await freePort());
  const [file = "", ...args] = server.argv.map((word) => word.replaceAll("{port}", String(port)));
  spawn(file, args, { cwd: server.cwd, env: { ...process.env, ...server.env }, stdio: ["ignore", 2, 2] })
    .on("error", (error) => process.stderr.write(error.message, () => process.exit(127)))
    // Its last messages may still be on their way.
    .on("exit", (code) => setTimeout(() => process.exit(code ?? 1), 250));
  return port;
}

/** A server of our own is tried until it listens. The host decides how long that may take. */
async function dial(host: string, port: number): Promise<Socket> {
  for (;;) {
    const socket = connect({ host, port: port || ((await serverPort) ?? 0), noDelay: true });
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      if (!serverPort) throw error;
      await delay(RETRY_MS);
    }
  }
}

async function open(channel: number, host: string, port: number): Promise<Socket | undefined> {
  try {
    await serverPort;
    const socket = await dial(host, port);
    return socket
      .on("data", (bytes) => {
        if (send({ channel, data: bytes.toString("base64") })) return;
        socket.pause();
        process.stdout.once("drain", () => socket.resume());
      })
      .on("error", () => {})
      .on("close", () => send({ channel, ended: "The debug adapter closed the connection." }));
  } catch (error) {
    send({ channel, ended: `No debug adapter answers at ${host}:${port}: ${messageOf(error)}` });
    return undefined;
  }
}

function receive(message: ToRelay): void {
  if ("server" in message) {
    serverPort = startServer(message.server);
  } else if ("connect" in message) {
    sockets.set(message.channel, open(message.channel, message.connect.host ?? LOOPBACK, message.connect.port));
  } else if ("data" in message) {
    void sockets.get(message.channel)?.then((socket) => socket?.write(message.data, "base64"));
  } else {
    void sockets.get(message.channel)?.then((socket) => socket?.end());
    sockets.delete(message.channel);
  }
}

process.stdin
  .on(
    "data",
    createFrameReader((message) => receive(message as ToRelay)),
  )
  .on("end", () => process.exit());
