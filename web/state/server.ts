import { type Client, createClient, type Identity, PawlError } from "../../src/client/index.ts";
import { Cell } from "./cell.ts";
import { refuseToken, token } from "./token.ts";

const OUTAGES = ["server_unreachable", "draining", "closed"];

export const online = new Cell(true);
export const mayDecide = new Cell(false);

let client: Client | undefined;

token.watch(() => {
  void client?.close();
  client = undefined;
  mayDecide.set(false);
});

export function server(): Client {
  client ??= createClient({
    url: location.origin + location.pathname.replace(/[^/]*$/, ""),
    token: token.value ?? "",
    onConnection: (connected) => connected || online.set(false),
  });
  return client;
}

export function isOutage(error: unknown): boolean {
  return error instanceof PawlError && OUTAGES.includes(error.code);
}

/** Does something with the server, and lets the whole page know if the server is gone or refuses the token. */
export async function reported<Result>(use: () => Promise<Result>): Promise<Result> {
  const used = token.value;
  try {
    const result = await use();
    online.set(true);
    return result;
  } catch (error) {
    if (used === undefined || used !== token.value) throw error;
    if (error instanceof PawlError && error.code === "unauthorized") refuseToken();
    else if (isOutage(error)) online.set(false);
    throw error;
  }
}

export async function readViewer(): Promise<Identity> {
  const identity = await server().whoami();
  mayDecide.set(identity.role === "operator");
  return identity;
}
