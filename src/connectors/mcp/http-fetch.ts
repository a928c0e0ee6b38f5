import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { isUnsent, type Via } from "../../environment/via.ts";
import { NotSent } from "./failure.ts";
import { MAX_MESSAGE_BYTES } from "./options.ts";
import { TOO_LARGE } from "./unanswered.ts";

const NO_BODY = new Set([204, 205, 304]);
const [LF, CR] = [10, 13];

/**
 * The `fetch` that the SDK is given. Node's own gives up after five silent minutes, and does not say whether a
 * connection was ever made; this one waits for its signal alone, and rejects with `NotSent` when none was.
 */
export function fetchOnce(address: string | URL, init: RequestInit, onOversized: () => void): Promise<Response> {
  const url = new URL(address);
  const secure = url.protocol === "https:";
  const { method, signal } = init;
  const headers = {
    "user-agent": "pawl",
    ...Object.fromEntries(new Headers(init.headers)),
    "accept-encoding": "identity",
  };
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw new NotSent("it was aborted");
    let connected = false;
    const request = (secure ? httpsRequest : httpRequest)(url, { method, headers });
    const abort = (): void => void request.destroy(new Error("it was aborted"));
    signal?.addEventListener("abort", abort);
    request.once("close", () => signal?.removeEventListener("abort", abort));
    request.once("socket", (socket) => {
      connected = !socket.connecting;
      if (connected) return;
      socket.once(secure ? "secureConnect" : "connect", () => {
        connected = true;
      });
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      const reason = error.message || error.code;
      reject(connected ? new Error(`the connection was lost (${reason})`) : new NotSent(reason));
    });
    request.once("response", (incoming) => {
      try {
        resolve(toResponse(incoming, onOversized));
      } catch (error) {
        request.destroy();
        reject(error);
      }
    });
    request.end(typeof init.body === "string" ? init.body : undefined);
  });
}

/** The same, from an environment. */
export function fetchVia(via: Via): typeof fetchOnce {
  return async (address, { method, headers, body, signal }, onOversized) => {
    const response = await via.fetch(String(address), { method, headers, body, signal }).catch((error: unknown) => {
      throw isUnsent(error) ? new NotSent(error.message) : error;
    });
    if (!response.body || NO_BODY.has(response.status)) return response;
    const measure = messageMeter(isEventStream(response.headers));
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        const size = measure(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
        if (size <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
        onOversized();
        throw new Error(TOO_LARGE);
      },
    });
    return new Response(response.body.pipeThrough(meter), { status: response.status, headers: response.headers });
  };
}

export function isEventStream(headers: Headers): boolean {
  return /^\s*text\/event-stream\s*(;|$)/i.test(headers.get("content-type") ?? "");
}

function toResponse(incoming: IncomingMessage, onOversized: () => void): Response {
  const { statusCode: status = 500, headersDistinct } = incoming;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct)) headers.set(name, values.join(", "));
  if (NO_BODY.has(status)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const measure = messageMeter(isEventStream(headers));
  const chunks: AsyncIterator<Buffer> = incoming[Symbol.asyncIterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) return controller.close();
      if (measure(next.value) <= MAX_MESSAGE_BYTES) return controller.enqueue(next.value);
      onOversized();
      incoming.destroy();
      throw new Error(TOO_LARGE);
    },
    cancel: () => void incoming.destroy(),
  });
  return new Response(body, { status, headers });
}

/** Gives the size of the largest message that a chunk adds to. In an event stream an empty line starts the next. */
function messageMeter(events: boolean): (chunk: Buffer) => number {
  let size = 0;
  let lineIsEmpty = true;
  return (chunk) => {
    let largest = 0;
    let start = 0;
    for (let end = events ? chunk.indexOf(LF) : -1; end !== -1; end = chunk.indexOf(LF, start)) {
      size += end - start;
      largest = Math.max(largest, size);
      if (lineIsEmpty && (end === start || (end === start + 1 && chunk[start] === CR))) size = 0;
      lineIsEmpty = true;
      start = end + 1;
    }
    const rest = chunk.length - start;
    if (rest > 1 || (rest === 1 && chunk[start] !== CR)) lineIsEmpty = false;
    size += rest;
    return Math.max(largest, size);
  };
}
