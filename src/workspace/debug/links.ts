import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Environment } from "../../environment/environment.ts";
import { BoundedOutput } from "../../environment/output/bounded-output.ts";
import { messageOf, PawlError } from "../../errors.ts";
import { atMost } from "../../waiting/promises.ts";
import type { LinkListener, OpenLink } from "./client.ts";
import { createFrameReader, frame } from "./framing.ts";
import type { FromRelay, ToRelay } from "./relay/messages.ts";

export interface Command {
  argv: readonly string[];
  cwd: string;
  env?: Readonly<Record<string, string>>;
}

export interface Address {
  /** Default: loopback. */
  host?: string;
  /** 0: a free one, which replaces `{port}` in the server's command. */
  port: number;
}

/** A link to a new process. Closing it kills the process and its descendants. */
export function stdioLink(environment: Environment, command: Command): OpenLink {
  return async ({ onData, onEnd }) => {
    const complaints = new BoundedOutput({ headBytes: 500, tailBytes: 1500 });
    const child = await environment.spawn({
      ...command,
      stdin: true,
      onOutput: (stream, bytes) => (stream === "stdout" ? onData(bytes) : complaints.push(bytes)),
    });
    child.exited.then(
      async (code) => {
        // A debuggee may hold the pipes open.
        await atMost(250, child.closed);
        const message = `The debug adapter ended with code ${code}. ${complaints.text()}`;
        onEnd(new PawlError("adapter_ended", message.trim()));
      },
      (cause: unknown) => onEnd(new PawlError("environment_lost", messageOf(cause), { cause })),
    );
    return {
      write: (bytes) => child.write(bytes),
      close: () =>
        atMost(
          5000,
          child.kill().then(() => child.exited),
        ),
    };
  };
}

function readBuilt(name: string): Promise<Buffer> {
  return readFile(createRequire(import.meta.url).resolve(`#debug/${name}.cjs`));
}

/** A link to one of Pawl's own programs, run by the environment's Node. */
export function bundledLink(environment: Environment, name: "node-adapter" | "relay", cwd: string): OpenLink {
  return async (listener) => {
    const [loader, program] = await Promise.all([readBuilt("loader"), readBuilt(name)]);
    const { node = "node" } = (await environment.info()).programs;
    const argv = [node, "-e", loader.toString(), String(program.length), `pawl-debug-${name}`];
    const link = await stdioLink(environment, { argv, cwd })(listener);
    link.write(program).catch(() => {});
    return link;
  };
}

export interface Relay {
  connect(address: Address): OpenLink;
  /** Kills the relay and its server. */
  close(): Promise<void>;
}

/**
 * Makes TCP connections from inside the environment. The relay starts `server` itself and carries every connection to
 * it, since each confined process may have a network of its own.
 */
export function createRelay(environment: Environment, cwd: string, server?: Command & { port: number }): Relay {
  const listeners = new Map<number, LinkListener>();
  let count = 0;
  let endReason: PawlError | undefined;

  const take = createFrameReader((message) => {
    const { channel, data, ended } = message as FromRelay;
    if (data !== undefined) listeners.get(channel)?.onData(Buffer.from(data, "base64"));
    if (ended !== undefined) listeners.get(channel)?.onEnd(new PawlError("adapter_ended", ended));
  });
  function onEnd(reason: PawlError): void {
    endReason ??= reason;
    for (const listener of listeners.values()) listener.onEnd(reason);
  }
  function onData(bytes: Uint8Array): void {
    try {
      if (!endReason) take(bytes);
    } catch (cause) {
      onEnd(new PawlError("protocol_error", messageOf(cause), { cause }));
    }
  }
  const link = bundledLink(environment, "relay", cwd)({ onData, onEnd });
  const send = async (message: ToRelay): Promise<void> => (await link).write(frame(message));
  if (server) send({ server }).catch(() => {});

  return {
    connect: (address) => async (listener) => {
      if (endReason) throw endReason;
      const channel = ++count;
      listeners.set(channel, listener);
      await send({ channel, connect: address });
      return {
        write: (bytes) => send({ channel, data: Buffer.from(bytes).toString("base64") }),
        async close() {
          listeners.delete(channel);
          await atMost(1000, send({ channel, end: true }));
        },
      };
    },
    close: () => link.then((opened) => opened.close()).catch(() => {}),
  };
}
