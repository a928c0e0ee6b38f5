import { Readable } from "node:stream";
import * as z from "zod/mini";
import { messageOf } from "../../errors.ts";
import { LONGEST_TIMEOUT_MS } from "../../waiting/promises.ts";
import type { Environment } from "../environment.ts";
import { bytes, CODE, invalidRequest, MAX_BLOCK_BYTES, MIB, toBase64, WireError } from "../wire/message.ts";
import { type Client, count, flag, method, name, type Service } from "./method.ts";

const MAX_REQUESTS = 256;
const MAX_WHOLE_BODY = 47 * MIB;

const requestParams = {
  requestId: name,
  method: name,
  url: z.string().check(z.regex(/^https?:\/\//i)),
  headers: z.nullish(z.array(z.object({ name: z.string(), value: z.string(), valueEnvVar: z.nullish(z.null()) }))),
  bodyBase64: z.nullish(bytes),
  timeoutMs: z.nullish(count.check(z.maximum(LONGEST_TIMEOUT_MS))),
  redirectPolicy: z.nullish(z.enum(["follow", "stop"])),
  streamResponse: flag,
};

type RequestParams = z.infer<z.ZodMiniObject<typeof requestParams>>;

interface Exchange {
  abort: AbortController;
  /** Its body is fetched by `pawl/httpRead`, and so it can outlast a connection. */
  pulled: boolean;
  parts?: AsyncGenerator<Uint8Array>;
  last?: { seq: number; answer: Promise<object> };
}

/** Each part is all that has come since the last, up to a block. */
async function* partsOf({ body }: Response): AsyncGenerator<Uint8Array> {
  if (!body) return;
  const stream: AsyncIterable<Buffer> = Readable.fromWeb(body, { highWaterMark: MAX_BLOCK_BYTES / 4 }).on(
    "error",
    () => {},
  );
  for await (const part of stream) {
    for (let at = 0; at < part.length; at += MAX_BLOCK_BYTES) yield part.subarray(at, at + MAX_BLOCK_BYTES);
  }
}

function describe(thrown: unknown): string {
  if (!(thrown instanceof Error && thrown.cause)) return messageOf(thrown);
  // The failure to reach a name with several addresses has a code and no message.
  return `${thrown.message}: ${messageOf(thrown.cause) || Object(thrown.cause).code}`;
}

export function serveHttp(environment: Environment, client: Client): Service {
  const exchanges = new Map<string, Exchange>();

  function end(requestId: string): void {
    exchanges.get(requestId)?.abort.abort();
    exchanges.delete(requestId);
  }

  async function push(requestId: string, parts: AsyncIterable<Uint8Array>): Promise<void> {
    let seq = 1;
    const send = (fields: object): Promise<void> | undefined =>
      client.notify("http/request/bodyDelta", { requestId, seq: seq++, deltaBase64: "", done: false, ...fields });
    let error: string | null = null;
    try {
      for await (const part of parts) await send({ deltaBase64: toBase64(part) });
    } catch (thrown) {
      error = describe(thrown);
    }
    end(requestId);
    send({ done: true, error });
  }

  async function gather(parts: AsyncIterable<Uint8Array>): Promise<string> {
    const all: Uint8Array[] = [];
    let size = 0;
    for await (const part of parts) {
      size += part.length;
      if (size > MAX_WHOLE_BODY) throw new Error("The body is over 47 MiB. Ask for it with streamResponse.");
      all.push(part);
    }
    return toBase64(Buffer.concat(all));
  }

  async function request(params: RequestParams, pulled: boolean): Promise<object> {
    const { requestId, timeoutMs, bodyBase64: body } = params;
    if (exchanges.has(requestId)) throw invalidRequest(`The request id "${requestId}" is taken.`);
    if (exchanges.size >= MAX_REQUESTS) throw invalidRequest(`A session may have ${MAX_REQUESTS} HTTP requests open.`);
    const exchange: Exchange = { abort: new AbortController(), pulled };
    const { signal } = exchange.abort;
    exchanges.set(requestId, exchange);
    if (typeof timeoutMs === "number") {
      const timer = setTimeout(() => exchange.abort.abort(new Error("The request timed out.")), timeoutMs);
      signal.addEventListener("abort", () => clearTimeout(timer));
    }
    try {
      const response = await environment.fetch(params.url, {
        method: params.method,
        headers: params.headers?.map((header): [string, string] => [header.name, header.value]),
        body: body?.length ? body : undefined,
        redirect: params.redirectPolicy === "stop" ? "manual" : "follow",
        signal,
      });
      // The body has been decoded, so these two no longer describe it.
      const stale = response.headers.has("content-encoding") ? ["content-encoding", "content-length"] : [];
      const headers = [...response.headers].filter(([key]) => !stale.includes(key));
      const head = {
        status: response.status,
        statusText: response.statusText,
        url: response.url,
        headers: headers.map(([key, value]) => ({ name: key, value })),
        bodyBase64: "",
      };
      const parts = partsOf(response);
      if (pulled) exchange.parts = parts;
      else if (params.streamResponse) setImmediate(push, requestId, parts);
      else {
        head.bodyBase64 = await gather(parts);
        end(requestId);
      }
      return head;
    } catch (thrown) {
      end(requestId);
      throw new WireError(CODE.failed, describe(thrown));
    }
  }

  function endAll(which: (exchange: Exchange) => boolean): void {
    for (const [requestId, exchange] of exchanges) if (which(exchange)) end(requestId);
  }

  return {
    methods: {
      "http/request": method(requestParams, (params) => request(params, false)),
      "pawl/httpRequest": method(requestParams, (params) => request(params, true)),
      "pawl/httpRead": method({ requestId: name, seq: count }, ({ requestId, seq }) => {
        const exchange = exchanges.get(requestId);
        if (!exchange?.parts) throw invalidRequest(`There is no response "${requestId}".`);
        if (exchange.last?.seq !== seq) {
          const answer = exchange.parts.next().then(
            ({ done, value }) => ({ done: done ?? false, deltaBase64: done ? "" : toBase64(value) }),
            (thrown: unknown) => ({ done: true, deltaBase64: "", error: describe(thrown) }),
          );
          exchange.last = { seq, answer };
        }
        return exchange.last.answer;
      }),
      "pawl/httpEnd": method({ requestId: name }, ({ requestId }) => end(requestId)),
    },
    detach: () => endAll(({ pulled }) => !pulled),
    close: async () => endAll(() => true),
  };
}
