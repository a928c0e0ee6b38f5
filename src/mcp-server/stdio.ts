import type { Readable, Writable } from "node:stream";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Gateway } from "./gateway.ts";

/** Room for the largest program or argument that the limits allow by default, written as JSON. */
const LARGEST_MESSAGE_BYTES = 128 * 1024 * 1024;

export interface Streams {
  input: Readable;
  output: Writable;
  /** Ends the serving, as the end of the input does. */
  signal: AbortSignal;
  onError(error: Error): void;
}

/** Serves one client, of either revision, and closes the gateway when it has gone. */
export async function serveOnStreams(gateway: Gateway, { input, output, signal, onError }: Streams): Promise<void> {
  const transport = new StdioServerTransport(input, output, { maxBufferSize: LARGEST_MESSAGE_BYTES });
  const served = serveStdio(({ era }) => gateway.server(era), { transport, onerror: onError });
  await new Promise<void>((resolve) => {
    const closeServer = transport.onclose;
    // The gateway closes first, so that it does not take the requests that are aborted next for cancels.
    const end = (): void => {
      gateway.close();
      resolve();
    };
    transport.onclose = () => {
      end();
      closeServer?.();
    };
    if (signal.aborted) end();
    signal.addEventListener("abort", end);
  });
  // Its farewell waits for the output to drain, which never happens if the client has stopped reading.
  served.close().catch(onError);
}
