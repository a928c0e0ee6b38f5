import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, PawlError } from "../../../errors.ts";

const PATH = "/callback";

/** Where the browser comes back to, for one login. */
export interface Redirect {
  url: string;
  state: string;
  /** The query of the first redirect that carries this login's state. */
  arrived: Promise<URLSearchParams>;
  /** Takes an address that the person has pasted. False if it does not belong to this login. */
  offer(address: string): boolean;
  close(): void;
}

export async function listenForRedirect(port = 0): Promise<Redirect> {
  const state = randomBytes(24).toString("base64url");
  let arrive: (query: URLSearchParams) => void;
  const arrived = new Promise<URLSearchParams>((resolve) => {
    arrive = resolve;
  });

  function offer(address: string): boolean {
    const query = new URLSearchParams(/\?([^#]*)/.exec(address.trim().replace(/^["']|["']$/g, ""))?.[1]);
    if (query.get("state") !== state || !(query.has("code") || query.has("error"))) return false;
    arrive(query);
    return true;
  }

  const server = createServer(({ url = "" }, response) => {
    const taken = url.startsWith(`${PATH}?`) && offer(url);
    response.writeHead(taken ? 200 : 400, {
      "content-type": "text/plain; charset=utf-8",
      "cache-control": "no-store",
      connection: "close",
    });
    response.end(
      taken
        ? "Pawl has the answer. Close this page and go back to the terminal.\n"
        : "This is not the login that Pawl is waiting for.\n",
    );
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    throw new PawlError("login_failed", `Cannot listen for the browser's redirect: ${messageOf(cause)}`, {
      hint: 'Free that port, or change "callbackPort" under "oauth".',
    });
  }
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`;
  function close(): void {
    server.close();
    server.closeAllConnections();
  }
  return { url, state, arrived, offer, close };
}
