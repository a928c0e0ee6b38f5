import { STATUS_CODES } from "node:http";
import * as z from "zod/mini";
import { hasCode, messageOf, PawlError } from "../../errors.ts";
import { type Pending, pending, unlessAborted } from "../../waiting/promises.ts";
import { bytes, MIB, toBase64 } from "../wire/message.ts";
import type { Connection, Follower } from "./connection.ts";
import { parseAnswer } from "./handshake.ts";
import type { Requests } from "./requests.ts";

const MAX_REQUEST_BODY = 47 * MIB;
/** Of a body that waits for a slow reader, from a server that cannot be slowed. */
const MAX_WAITING = 256 * MIB;
const BODILESS = [204, 205, 304];

const head = z.object({
  status: z.int().check(z.minimum(200), z.maximum(599)),
  statusText: z.optional(z.string()),
  url: z.optional(z.string()),
  headers: z.array(z.object({ name: z.string(), value: z.string() })),
});
const addressed = z.object({ requestId: z.string() });
const delta = z.object({ deltaBase64: bytes, done: z.nullish(z.boolean()), error: z.nullish(z.string()) });

type Delta = z.infer<typeof delta>;

interface Body {
  next(): Promise<Delta>;
  end(): void;
}

/** From Pawl's server: asked for part by part, so it slows the source and survives a drop. */
function pulledBody(requests: Requests, requestId: string): Body {
  let seq = 0;
  return {
    next: async () => parseAnswer(delta, await requests.repeatable("pawl/httpRead", { requestId, seq: ++seq })),
    end: () => void requests.repeatable("pawl/httpEnd", { requestId }).catch(() => {}),
  };
}

/** From a plain server: sent as it comes. */
function pushedBody(connection: Connection, requestId: string): Body {
  const deltas = new Set<Delta>();
  let waiting = 0;
  let arrived: Pending<void> = pending();
  let failure: PawlError | undefined;

  const end = (): void => void connection.followers.delete(follower);
  function fail(why: string): void {
    failure = connection.lost(why);
    end();
    arrived.resolve();
  }
  const follower: Follower = {
    notification(method, params) {
      if (method !== "http/request/bodyDelta" || addressed.safeParse(params).data?.requestId !== requestId) return;
      const { data } = delta.safeParse(params);
      if (!data) return fail("a part of a response could not be read");
      waiting += data.deltaBase64.length;
      if (waiting > MAX_WAITING) return fail("a response came faster than it was read");
      deltas.add(data);
      if (data.done) end();
      arrived.resolve();
    },
    disconnected: () => fail("the connection dropped during a response"),
  };
  connection.followers.add(follower);

  return {
    end,
    async next() {
      for (;;) {
        const [first] = deltas;
        if (first) {
          deltas.delete(first);
          waiting -= first.deltaBase64.length;
          return first;
        }
        if (failure) throw failure;
        arrived = pending();
        await arrived.promise;
      }
    },
  };
}

function streamOf(body: Body, request: Request): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(controller) {
      request.signal.addEventListener("abort", () => {
        controller.error(request.signal.reason);
        body.end();
      });
    },
    async pull(controller) {
      try {
        for (;;) {
          const { deltaBase64: part, done, error } = await body.next();
          if (error) throw new TypeError("terminated", { cause: new Error(error) });
          if (part.length > 0) controller.enqueue(part);
          if (done) break;
          if (part.length > 0) return;
        }
        controller.close();
      } catch (thrown) {
        controller.error(thrown);
      }
      body.end();
    },
    cancel: body.end,
  });
}

export function createRemoteFetch(connection: Connection, requests: Requests): typeof fetch {
  let made = 0;
  return async (input, init) => {
    const request = new Request(input, init);
    const { signal, redirect } = request;
    const sent = new Uint8Array(await unlessAborted(request.arrayBuffer(), signal));
    if (sent.length > MAX_REQUEST_BODY) {
      throw new PawlError("too_large", "The request's body is over 47 MiB.", { hint: "Send it in parts." });
    }
    const { extended } = await unlessAborted(requests.peer(), signal);
    const requestId = `h${++made}`;
    const body = extended ? pulledBody(requests, requestId) : pushedBody(connection, requestId);
    const asked = requests.once(extended ? "pawl/httpRequest" : "http/request", {
      requestId,
      method: request.method,
      url: request.url,
      headers: [...request.headers].map(([name, value]) => ({ name, value })),
      bodyBase64: sent.length > 0 ? toBase64(sent) : undefined,
      redirectPolicy: redirect === "follow" ? "follow" : "stop",
      streamResponse: true,
    });
    try {
      const { status, statusText, url = request.url, headers } = parseAnswer(head, await unlessAborted(asked, signal));
      if (redirect === "error" && [301, 302, 303, 307, 308].includes(status)) {
        throw new TypeError("fetch failed", { cause: new Error("unexpected redirect") });
      }
      const empty = BODILESS.includes(status) || request.method === "HEAD";
      if (empty) body.end();
      const response = new Response(empty ? null : streamOf(body, request), {
        status,
        statusText: statusText ?? STATUS_CODES[status],
        headers: headers.map(({ name, value }): [string, string] => [name, value]),
      });
      return Object.defineProperty(response, "url", { value: url });
    } catch (thrown) {
      body.end();
      // The end can overtake a request that is sent again after a drop.
      if (signal.aborted) asked.then(body.end, () => {});
      throw hasCode(thrown, "io_error")
        ? new TypeError("fetch failed", { cause: new Error(messageOf(thrown)) })
        : thrown;
    }
  };
}
