import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { isIP } from "node:net";
import { messageOf, PawlError } from "../../errors.ts";
import { withholdToken } from "../local/variables.ts";
import { HEARTBEAT_MS, webSocketLink } from "../wire/link.ts";
import { MAX_MESSAGE_BYTES } from "../wire/message.ts";
import type { ExecServer } from "./server.ts";

const MAX_CONNECTIONS = 1024;
/** A minute: long enough for a client that does not ping, and reads slowly. */
const HEARTBEAT = { beatMs: HEARTBEAT_MS, patience: 12 };

interface Listener {
  /** With the port that was bound. */
  url: string;
  close(): Promise<void>;
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function parseListenUrl(url: string): { host: string; port: number } {
  const [, v6, v4, port] = /^ws:\/\/(?:\[(.+)\]|([\d.]+)):(\d{1,5})\/?$/.exec(url) ?? [];
  const host = v6 ?? v4 ?? "";
  if (isIP(host) && Number(port) < 65_536) return { host, port: Number(port) };
  throw new PawlError("invalid_argument", `Cannot listen on ${JSON.stringify(url)}.`, {
    hint: 'Give "stdio" or ws://IP:PORT, such as ws://127.0.0.1:4500.',
  });
}

/** With a `token` of null, anyone who reaches the port is served. */
export async function listen(server: ExecServer, url: string, token: string | null): Promise<Listener> {
  const { host, port } = parseListenUrl(url);
  if (token !== null) withholdToken(token);
  const { WebSocketServer } = await import("ws");
  const upgrader = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });

  function refusal({ headers }: IncomingMessage): number | undefined {
    // Any page in a browser can dial a port on loopback, but none can leave this header out.
    if (headers.origin !== undefined || headers["sec-websocket-origin"] !== undefined) return 403;
    const given = /^Bearer +(.*)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
    return token === null || timingSafeEqual(digest(given), digest(token)) ? undefined : 401;
  }

  const http = createServer({ headersTimeout: 10_000, connectionsCheckingInterval: 5000 }, (request, response) => {
    response.writeHead(request.url === "/readyz" ? 200 : 404, { connection: "close" }).end();
  });
  http.maxConnections = MAX_CONNECTIONS;
  http.on("upgrade", (request, socket, head) => {
    socket.on("error", () => {});
    const status = refusal(request);
    if (status) {
      const reply = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`;
      socket.end(reply, () => socket.destroy());
      return;
    }
    upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      void server.serve((receiver) => webSocketLink(webSocket, request.socket, receiver, HEARTBEAT));
    });
  });
  await once(http.listen(port, host), "listening").catch((cause: unknown) => {
    const hint = "Choose another address, or port 0 for any free one.";
    throw new PawlError("listen_failed", `Cannot listen on ${url}: ${messageOf(cause)}`, { hint, cause });
  });
  // A failed accept, for want of file descriptors, costs only that connection.
  http.on("error", () => {});

  const bound = http.address();
  return {
    url: `ws://${isIP(host) === 6 ? `[${host}]` : host}:${typeof bound === "object" ? bound?.port : port}`,
    async close() {
      const closed = new Promise((resolve) => http.close(resolve));
      http.closeAllConnections();
      for (const client of upgrader.clients) client.terminate();
      await closed;
    },
  };
}
