export interface FileStatus {
  /** Of the target, for a link. */
  kind: "file" | "directory" | "other";
  isSymlink: boolean;
  size: number;
  /** Milliseconds since 1970; 0 if unknown. */
  createdAt: number;
  modifiedAt: number;
  /** Permission bits, where the environment tells them. */
  mode?: number;
}

export interface WalkOptions {
  /** 0 lists the folder's children. At most 64. */
  maxDepth: number;
  /** At most 50,000. */
  maxEntries: number;
  followLinks?: boolean;
  skipHidden?: boolean;
}

/**
 * Links are followed, except by `remove` and `rename`. Rejects with `not_found` for a path that does not exist, with
 * `io_error` for any other refusal, and as `Environment` says.
 */
export interface FileSystem {
  /** Fewer than `length` bytes mean the end of the file. A whole read of over 256 MiB rejects with `too_large`. */
  readFile(path: string, range?: { offset: number; length: number }): Promise<Uint8Array>;
  /** In place, and so not atomic. The folder must exist. `mode` is set where the environment can. */
  writeFile(path: string, data: Uint8Array, options?: { mode?: number }): Promise<void>;
  /** With its parents. One that exists is fine. */
  createDirectory(path: string): Promise<void>;
  stat(path: string): Promise<FileStatus>;
  realPath(path: string): Promise<string>;
  /** In no order. A link has the kind of its target, and a broken one is `other`. */
  readDirectory(path: string): Promise<{ name: string; kind: FileStatus["kind"] }[]>;
  walk(
    path: string,
    options: WalkOptions,
  ): Promise<{ entries: { path: string; kind: "file" | "directory" }[]; truncated: boolean }>;
  remove(path: string, options?: { recursive?: boolean }): Promise<void>;
  copy(from: string, to: string, options?: { recursive?: boolean }): Promise<void>;
  /** Atomic, and replaces a file at `to`. Where the peer lacks the `rename` feature, its `mv` is used. */
  rename(from: string, to: string): Promise<void>;
}
