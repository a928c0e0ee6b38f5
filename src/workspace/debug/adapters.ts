import { PawlError } from "../../errors.ts";
import type { OpenLink } from "./client.ts";
import { type Address, bundledLink, type Command, createRelay, type Relay, stdioLink } from "./links.ts";
import { read } from "./messages.ts";
import type { Place } from "./place.ts";

export type Configuration = Record<string, unknown>;

/** An adapter of the user's own. Under a preset's name and with no `command` or `port`, it adds to that preset. */
export interface AdapterSettings {
  command?: string;
  /** With `{port}` in one of them, the adapter is a TCP server, and is given a free port. */
  args?: readonly string[];
  env?: Readonly<Record<string, string>>;
  /** Where it listens. With no `command`, it is already running. */
  port?: number;
  host?: string;
  /** Defaults for the arguments of these requests. */
  launch?: Configuration;
  attach?: Configuration;
}

export interface Adapter {
  name: string;
  /** Starts it. `node-adapter` is Pawl's own. */
  command?: Command | "node-adapter";
  address?: Address;
  launch?: Configuration;
  attach?: Configuration;
  /** Default: `watch`, since some adapters read `repl` input as their own commands. */
  evaluateContext?: string;
  /** Puts the usual `program`, `args`, `cwd`, `env`, `stopOnEntry`, `pid` and `port` in its own terms. */
  translate?(configuration: Configuration): Configuration;
  /** A `connect` in a configuration names another server of this adapter, to be dialled in its place. */
  followsConnect?: boolean;
}

export function customAdapter(name: string, settings: AdapterSettings, place: Place): Adapter {
  const { command, args = [], env, host, port, launch, attach } = settings;
  if (command === undefined && port === undefined) {
    throw new PawlError("invalid_argument", `The debug adapter ${JSON.stringify(name)} has no command and no port.`, {
      hint: "Give it a `command` to start, or the `port` that it listens on.",
    });
  }
  const isServer = port !== undefined || args.some((word) => word.includes("{port}"));
  return {
    name,
    launch,
    attach,
    ...(command !== undefined && { command: { argv: [command, ...args], cwd: place.root, env } }),
    ...(isServer && { address: { host, port: port ?? 0 } }),
  };
}

/** Opens a session's connections to its adapter: the first, and one for each child that the adapter asks for. */
export function createDialer(
  place: Place,
  adapter: Adapter,
): { open(to: Configuration): OpenLink; close(): Promise<void> } {
  const { environment, neutral } = place;
  const { command } = adapter;
  let relay: Relay | undefined;
  return {
    open(configuration) {
      const { host, port } = read("connect", adapter.followsConnect && configuration.connect);
      const address = port === undefined ? adapter.address : { host, port };
      if (address) {
        const server =
          adapter.address && typeof command === "object" ? { ...command, port: adapter.address.port } : undefined;
        relay ??= createRelay(environment, neutral, server);
        return relay.connect(address);
      }
      return typeof command === "object"
        ? stdioLink(environment, command)
        : bundledLink(environment, "node-adapter", neutral);
    },
    close: async () => relay?.close(),
  };
}
