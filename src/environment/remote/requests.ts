import * as z from "zod/mini";
import { messageOf, PawlError } from "../../errors.ts";
import { CODE, WireError } from "../wire/message.ts";
import { Dropped } from "./channel.ts";
import type { Connection, Live } from "./connection.ts";
import type { Peer } from "./handshake.ts";

/** Requests that see a dropped connection through. They reject with a `PawlError`. */
export interface Requests {
  peer(): Promise<Peer>;
  /** For a request that is harmless to send twice. */
  repeatable(method: string, params: object): Promise<unknown>;
  /** For one that is not. If the server cannot give its answer again, a drop rejects with `environment_lost`. */
  once(method: string, params: object): Promise<unknown>;
}

/** The request itself may be what ends each connection. */
const MAX_SENDS = 100;

const details = z.object({
  kind: z.nullish(z.string()),
  pawl: z.optional(z.object({ code: z.string(), hint: z.optional(z.string()) })),
});

function fromWire(cause: WireError): PawlError {
  const { kind, pawl } = details.safeParse(cause.data).data ?? {};
  const known: Record<number, string> = { [CODE.notFound]: "not_found", [CODE.unknownMethod]: "unsupported" };
  const code = pawl?.code ?? (kind === "spawnNotFound" ? "spawn_not_found" : known[cause.code]) ?? "io_error";
  return new PawlError(code, cause.message, { hint: pawl?.hint, cause });
}

export const unsupported = (what: string): PawlError =>
  new PawlError("unsupported", `The environment's server cannot ${what}.`, { hint: '"pawl exec-server" can.' });

/** Without `wait`, they fail whenever there is no live connection. */
export function createRequests(
  connection: Connection,
  wait: boolean,
  keys: { next: number; answered: number[] },
): Requests {
  const live = (): Live | Promise<Live> => (wait ? connection.whenLive() : connection.liveNow());

  async function send(method: string, params: object, again: boolean): Promise<unknown> {
    for (let sent = 0; ; ) {
      try {
        const { channel } = await live();
        if (!channel.isOpen) continue;
        sent++;
        return await channel.request(method, params);
      } catch (thrown) {
        if (thrown instanceof WireError) throw fromWire(thrown);
        if (thrown instanceof Dropped && again && wait && sent < MAX_SENDS) continue;
        throw sent > 0 ? connection.lost(`no answer came (${messageOf(thrown)})`) : thrown;
      }
    }
  }

  return {
    peer: async () => (await live()).peer,
    repeatable: (method, params) => send(method, params, true),
    async once(method, params) {
      if (!(await live()).peer.extended) return send(method, params, false);
      const key = keys.next++;
      try {
        return await send("pawl/once", { key, method, params, forget: keys.answered.splice(0) }, true);
      } finally {
        keys.answered.push(key);
      }
    },
  };
}
