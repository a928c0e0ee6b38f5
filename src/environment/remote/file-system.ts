import * as z from "zod/mini";
import { PawlError } from "../../errors.ts";
import type { Environment } from "../environment.ts";
import type { FileStatus, FileSystem } from "../file-system.ts";
import { toUri, uriPath } from "../wire/paths.ts";
import { createPool } from "../wire/pool.ts";
import { readFile, writeFile } from "./file-blocks.ts";
import { forwardFiles } from "./forward.ts";
import { parseAnswer } from "./handshake.ts";
import type { Requests } from "./requests.ts";

/** Well inside what a server allows in flight and open. */
const CALLS_AT_ONCE = 32;

const kinds = { isDirectory: z.boolean(), isFile: z.boolean() };
const metadata = z.object({
  ...kinds,
  isSymlink: z.boolean(),
  size: z.number(),
  createdAtMs: z.number(),
  modifiedAtMs: z.number(),
  permissions: z.optional(z.int()),
});
const canonical = z.object({ path: uriPath });
const listing = z.object({ entries: z.array(z.object({ fileName: z.string(), ...kinds })) });
const walked = z.object({
  entries: z.array(z.object({ path: uriPath, kind: z.enum(["file", "directory"]) })),
  truncated: z.boolean(),
});

const kindOf = (item: { isDirectory: boolean; isFile: boolean }): FileStatus["kind"] =>
  item.isDirectory ? "directory" : item.isFile ? "file" : "other";

export function createRemoteFiles(requests: Requests, spawn: Environment["spawn"]): FileSystem {
  const ask = async <T>(schema: z.ZodMiniType<T>, method: string, path: string, more?: object): Promise<T> =>
    parseAnswer(schema, await requests.repeatable(method, { path: toUri(path), ...more }));

  async function move(from: string, to: string): Promise<void> {
    // `mv` would put it inside a folder that is at `to`. The option against that is GNU's and BusyBox's.
    const exact = (await requests.peer()).info.platform === "linux" ? ["-T"] : [];
    let complaint = "";
    const child = await spawn({
      argv: ["mv", "-f", ...exact, "--", from, to],
      cwd: "/",
      env: { LC_ALL: "C" },
      onOutput(_, bytes) {
        complaint = (complaint + Buffer.from(bytes).toString()).slice(0, 2000);
      },
    });
    if ((await child.closed) === 0) return;
    throw new PawlError(complaint.includes("No such file") ? "not_found" : "io_error", complaint.trim());
  }

  const files: FileSystem = {
    readFile: (path, range) => readFile(requests, path, range?.offset, range?.length),
    writeFile: (path, data, options) => writeFile(requests, path, data, options?.mode),
    async createDirectory(path) {
      await requests.repeatable("fs/createDirectory", { path: toUri(path), recursive: true });
    },
    async stat(path) {
      const told = await ask(metadata, "fs/getMetadata", path);
      const { isSymlink, size, createdAtMs: createdAt, modifiedAtMs: modifiedAt, permissions: mode } = told;
      return { kind: kindOf(told), isSymlink, size, createdAt, modifiedAt, ...(mode === undefined ? {} : { mode }) };
    },
    realPath: async (path) => (await ask(canonical, "fs/canonicalize", path)).path,
    async readDirectory(path) {
      const { entries } = await ask(listing, "fs/readDirectory", path);
      return entries.map((entry) => ({ name: entry.fileName, kind: kindOf(entry) }));
    },
    async walk(path, { maxDepth, maxEntries, followLinks = false, skipHidden = false }) {
      const maxDirectories = (await requests.peer()).extended ? undefined : 10_000;
      const options = { followDirectorySymlinks: followLinks, pruneHiddenDirectories: skipHidden };
      return ask(walked, "fs/walk", path, { options: { maxDepth, maxEntries, maxDirectories, ...options } });
    },
    async remove(path, options) {
      await requests.once("fs/remove", { path: toUri(path), recursive: options?.recursive ?? false, force: false });
    },
    async copy(from, to, options) {
      const recursive = options?.recursive ?? false;
      await requests.once("fs/copy", { sourcePath: toUri(from), destinationPath: toUri(to), recursive });
    },
    async rename(from, to) {
      const params = { sourcePath: toUri(from), destinationPath: toUri(to) };
      if ((await requests.peer()).info.features.rename) await requests.once("pawl/rename", params);
      else await move(from, to);
    },
  };
  const pool = createPool(CALLS_AT_ONCE);
  return forwardFiles((call) => pool(() => call(files)));
}
