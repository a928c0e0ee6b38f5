import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, PawlError } from "../errors.ts";
import type { ClusterWorker } from "./worker.ts";

type Probed = Pick<ClusterWorker, "health" | "metrics">;

interface Probes {
  url: string;
  close(): void;
}

interface Reply {
  status: number;
  type: string;
  body: string;
}

async function reply(worker: Probed, { method, url = "" }: IncomingMessage): Promise<Reply> {
  const path = method === "GET" || method === "HEAD" ? url.split("?")[0] : undefined;
  if (path === "/metrics") return { status: 200, type: "text/plain; version=0.0.4", body: await worker.metrics() };
  if (path !== "/healthz") return { status: 404, type: "text/plain", body: "GET /healthz or /metrics.\n" };
  const health = await worker.health();
  return { status: health.status === "ok" ? 200 : 503, type: "application/json", body: JSON.stringify(health) };
}

/** Serves a worker's health and metrics, with no token: they hold counts and queue names, and nothing of any run. */
export async function serveProbes(worker: Probed, host: string, port: number): Promise<Probes> {
  const server = createServer((request, response) => {
    reply(worker, request).then(
      ({ status, type, body }) => response.writeHead(status, { "content-type": type }).end(body),
      () => response.writeHead(500).end(),
    );
  });
  await once(server.listen(port, host), "listening").catch((thrown: unknown) => {
    throw new PawlError("invalid_argument", `Health and metrics cannot be served: ${messageOf(thrown)}.`, {
      hint: "Choose another --port or --host.",
    });
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    close: () => server.close().closeAllConnections(),
  };
}
