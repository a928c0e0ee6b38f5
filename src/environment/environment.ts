import type { CapabilityRoot, DiscoveredRoot } from "./capabilities.ts";
import type { FileSystem } from "./file-system.ts";
import type { ChildProcess, SpawnOptions } from "./process.ts";

export interface EnvironmentInfo {
  /** As Node names it: `linux`, `darwin`, `win32`. */
  platform: string;
  shell: { name: string; path: string };
  cwd: string;
  homeFolder: string | undefined;
  tempFolder: string;
  /** Paths of helper programs there, where they are known. A caller may otherwise try the name on the `PATH`. */
  programs: { ripgrep?: string; node?: string; pawl?: string };
  /** What it can do beyond the protocol's core. What it cannot do rejects with `unsupported`. */
  features: { closeStdin: boolean; resize: boolean; signals: boolean; rename: boolean };
}

export type EnvironmentStatus =
  { state: "ready" } | { state: "pending" } | { state: "disconnected"; error: { code: string; message: string } };

/**
 * A machine to work on: this one or another. Paths are absolute and native to it.
 *
 * Methods reject with a `PawlError`. `environment_unavailable` means that the request was never sent, and
 * `environment_lost` that it may or may not have been carried out.
 */
export interface Environment {
  readonly isRemote: boolean;
  /** Tells it from other environments, with no secret in it. */
  readonly address: string;
  /** Starts it if need be. A failed start is final for this object. */
  ready(): Promise<void>;
  /** Never starts or repairs a connection. A live one is probed, with a short deadline. */
  status(): Promise<EnvironmentStatus>;
  /** Returns the way to end the subscription. A local environment never calls `listener`. */
  subscribe(listener: (state: "connected" | "disconnected") => void): () => void;
  info(): Promise<EnvironmentInfo>;
  /** Rejects with `spawn_not_found` for a missing program, and `confinement_unavailable` if it cannot be confined. */
  spawn(options: SpawnOptions): Promise<ChildProcess>;
  /** Waits for a start or a reconnection. */
  readonly fs: FileSystem;
  /** The same files, but it rejects with `environment_unavailable` rather than wait. */
  readonly fsNow: FileSystem;
  /** An HTTP request made from there. Bodies stream in, and `redirect: "manual"` and `signal` are honoured. */
  readonly fetch: typeof globalThis.fetch;
  /** Reads the plugin and skill manifests under these roots. Default: the roots that were selected for it. */
  discover(roots?: readonly CapabilityRoot[]): Promise<DiscoveredRoot[]>;
  /** Ends every process that it started. */
  close(): Promise<void>;
}
