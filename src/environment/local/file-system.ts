import { constants, type Dirent, type Stats } from "node:fs";
import * as files from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { messageOf, PawlError } from "../../errors.ts";
import type { FileStatus, FileSystem, WalkOptions } from "../file-system.ts";

type Walk = Awaited<ReturnType<FileSystem["walk"]>>;

const MAX_READ_BYTES = 256 * 1024 * 1024;
const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_NONBLOCK = 0 } = constants;

export const localFileSystem: FileSystem = {
  readFile: (path, range) => attempt([path], () => readFile(path, range)),
  writeFile: (path, data, options) => attempt([path], () => writeFile(path, data, options?.mode)),
  createDirectory: (path) => attempt([path], async () => void (await files.mkdir(path, { recursive: true }))),
  stat: (path) => attempt([path], () => stat(path)),
  realPath: (path) => attempt([path], () => files.realpath(path)),
  readDirectory: (path) =>
    attempt([path], async () => {
      const entries = await files.readdir(path, { withFileTypes: true });
      return Promise.all(entries.map(async (entry) => ({ name: entry.name, kind: await targetKind(path, entry) })));
    }),
  walk: (path, options) => attempt([path], () => walk(path, options)),
  remove: (path, options) =>
    attempt([path], async () => {
      if (!(await files.lstat(path)).isDirectory()) await files.unlink(path);
      else if (options?.recursive) await files.rm(path, { recursive: true });
      else await files.rmdir(path);
    }),
  copy: (from, to, options) =>
    attempt([from, to], async () => {
      const kind = kindOf(await files.stat(from));
      if (kind === "file") return files.copyFile(from, to);
      if (kind === "other" || !options?.recursive) throw notAFile(from);
      await files.cp(await files.realpath(from), to, { recursive: true, verbatimSymlinks: true });
    }),
  rename: (from, to) => attempt([from, to], () => files.rename(from, to)),
};

async function attempt<Result>(paths: string[], action: () => Promise<Result>): Promise<Result> {
  const relative = paths.find((path) => !isAbsolute(path));
  if (relative !== undefined) throw new PawlError("io_error", `${JSON.stringify(relative)} is not an absolute path.`);
  try {
    return await action();
  } catch (cause) {
    if (cause instanceof PawlError) throw cause;
    const { code } = cause as NodeJS.ErrnoException;
    throw new PawlError(code === "ENOENT" || code === "ENOTDIR" ? "not_found" : "io_error", messageOf(cause), {
      cause,
    });
  }
}

function notAFile(path: string): PawlError {
  return new PawlError("io_error", `${path} is not a regular file.`);
}

/** Without O_NONBLOCK, opening a named pipe would hold one of Node's few file threads for ever. */
async function readFile(path: string, range?: { offset: number; length: number }): Promise<Uint8Array> {
  const file = await files.open(path, O_RDONLY | O_NONBLOCK);
  try {
    const status = await file.stat();
    if (!status.isFile()) throw notAFile(path);
    // Files under /proc claim to be empty.
    if (status.size === 0) {
      const bytes = await file.readFile();
      return range ? bytes.subarray(range.offset, range.offset + range.length) : bytes;
    }
    const { offset, length } = range ?? { offset: 0, length: status.size };
    const wanted = Math.max(0, Math.min(length, status.size - offset));
    if (wanted > MAX_READ_BYTES) {
      throw new PawlError("too_large", `${path} has ${status.size} bytes, and one read gives at most 256 MiB.`, {
        hint: "Read it in ranges.",
      });
    }
    const bytes = Buffer.alloc(wanted);
    let filled = 0;
    while (filled < wanted) {
      const { bytesRead } = await file.read(bytes, filled, wanted - filled, offset + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}

async function writeFile(path: string, data: Uint8Array, mode: number | undefined): Promise<void> {
  const file = await files.open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK, mode);
  try {
    await file.writeFile(data);
    if (mode !== undefined) await file.chmod(mode);
  } finally {
    await file.close();
  }
}

async function stat(path: string): Promise<FileStatus> {
  const own = await files.lstat(path);
  const target = own.isSymbolicLink() ? await files.stat(path) : own;
  return {
    kind: kindOf(target),
    isSymlink: own.isSymbolicLink(),
    size: target.size,
    createdAt: Math.floor(target.birthtimeMs),
    modifiedAt: Math.floor(target.mtimeMs),
    mode: target.mode & 0o7777,
  };
}

function kindOf(entry: Stats | Dirent): FileStatus["kind"] {
  if (entry.isFile()) return "file";
  return entry.isDirectory() ? "directory" : "other";
}

async function targetKind(folder: string, entry: Dirent): Promise<FileStatus["kind"]> {
  return entry.isSymbolicLink() ? files.stat(join(folder, entry.name)).then(kindOf, () => "other") : kindOf(entry);
}

/** Breadth first, with siblings by name. Of links, only those to folders are listed, and only when they are followed. */
async function walk(root: string, { maxDepth, maxEntries, followLinks, skipHidden }: WalkOptions): Promise<Walk> {
  if (!(maxDepth >= 0 && maxDepth <= 64 && maxEntries >= 1 && maxEntries <= 50_000)) {
    throw new PawlError("io_error", "A walk goes 0 to 64 folders deep, and gives 1 to 50,000 entries.");
  }
  const entries: Walk["entries"] = [];
  const queue = [{ folder: root, depth: 0 }];
  const visited = new Set<string>();
  for (const { folder, depth } of queue) {
    let children: Dirent[];
    try {
      const identity = followLinks ? await files.realpath(folder) : folder;
      if (visited.has(identity)) continue;
      visited.add(identity);
      children = await files.readdir(folder, { withFileTypes: true });
    } catch (error) {
      if (depth === 0) throw error;
      continue;
    }
    for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const kind = followLinks ? await targetKind(folder, child) : kindOf(child);
      if (kind === "other" || (kind === "file" && child.isSymbolicLink())) continue;
      if (entries.length === maxEntries) return { entries, truncated: true };
      const path = join(folder, child.name);
      entries.push({ path, kind });
      const isEntered = kind === "directory" && depth < maxDepth && !(skipHidden && child.name.startsWith("."));
      if (isEntered) queue.push({ folder: path, depth: depth + 1 });
    }
  }
  return { entries, truncated: false };
}
