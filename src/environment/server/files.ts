import { lstat, mkdir } from "node:fs/promises";
import * as z from "zod/mini";
import { hasCode } from "../../errors.ts";
import type { Environment } from "../environment.ts";
import { bytes, invalidRequest, MAX_BLOCK_BYTES, MIB, toBase64 } from "../wire/message.ts";
import { rootWithUris, toUri, uriPath } from "../wire/paths.ts";
import { fromSandbox } from "../wire/sandbox.ts";
import { allowReading, changeConfined } from "./confined-files.ts";
import { count, flag, type Method, method, name, toFailure } from "./method.ts";
import { readIfSmall } from "./small-file.ts";

/** As base64, this much still fits in one message. */
const MAX_WHOLE_FILE = 47 * MIB;

const sandbox = z.optional(z.unknown());
const target = { path: uriPath, sandbox, followSymlinks: flag };
const upTo = (limit: number): typeof count => count.check(z.maximum(limit));
export const permissions = z.nullish(upTo(0o7777));

type Target = z.infer<z.ZodMiniObject<typeof target>>;

async function refuseLink({ path, followSymlinks }: Target): Promise<void> {
  if (followSymlinks !== false) return;
  if ((await lstat(path).catch(() => undefined))?.isSymbolicLink()) throw invalidRequest(`${path} is a link.`);
}

async function readable(params: Target): Promise<string> {
  allowReading(params.sandbox);
  await refuseLink(params);
  return params.path;
}

export function fileMethods(environment: Environment): Record<string, Method> {
  const { fs } = environment;

  async function metadata(path: string): Promise<object> {
    const { kind, isSymlink, size, createdAt, modifiedAt, mode } = await fs.stat(path);
    return {
      isDirectory: kind === "directory",
      isFile: kind === "file",
      isSymlink,
      size,
      createdAtMs: Math.floor(createdAt),
      modifiedAtMs: Math.floor(modifiedAt),
      permissions: mode,
    };
  }

  /** Directly, or under a sandbox by the program that does the same. */
  async function change(
    params: Target,
    direct: () => Promise<void>,
    argv: string[],
    input?: Uint8Array,
  ): Promise<void> {
    const confinement = fromSandbox(params.sandbox);
    await refuseLink(params);
    await (confinement ? changeConfined(environment, confinement, argv, input) : direct());
  }

  const walkOptions = z.object({
    maxDepth: upTo(64),
    maxDirectories: z.nullish(upTo(10_000)),
    maxEntries: upTo(50_000),
    followDirectorySymlinks: flag,
    pruneHiddenDirectories: flag,
  });

  return {
    "fs/readFile": method(target, async (params) => {
      const path = await readable(params);
      const small = readIfSmall(path);
      if (small) return { dataBase64: toBase64(small) };
      const status = await fs.stat(path);
      if (status.kind !== "file") throw invalidRequest(`${path} is not a file.`);
      if (status.size > MAX_WHOLE_FILE)
        throw invalidRequest(`${path} is over 47 MiB. Read it in blocks, with fs/open.`);
      return { dataBase64: toBase64(await fs.readFile(path)) };
    }),
    "pawl/readRange": method({ ...target, offset: count, length: upTo(MAX_BLOCK_BYTES) }, async (params) => {
      const { offset, length } = params;
      const path = await readable(params);
      const small = readIfSmall(path);
      return {
        chunk: toBase64(small?.subarray(offset, offset + length) ?? (await fs.readFile(path, { offset, length }))),
      };
    }),
    "fs/writeFile": method({ ...target, dataBase64: bytes, permissions }, (params) => {
      const { path, dataBase64: data } = params;
      const direct = (): Promise<void> => fs.writeFile(path, data, { mode: params.permissions ?? undefined });
      return change(params, direct, ["dd", "status=none", "bs=64K", `of=${path}`], data);
    }),
    "fs/createDirectory": method({ ...target, recursive: flag }, (params) => {
      const { path } = params;
      if (params.recursive === false) return change(params, () => mkdir(path), ["mkdir", "--", path]);
      return change(params, () => fs.createDirectory(path), ["mkdir", "-p", "--", path]);
    }),
    "fs/getMetadata": method(target, async (params) => metadata(await readable(params))),
    "fs/getMetadataBatch": method({ paths: z.array(uriPath).check(z.maxLength(4096)), sandbox }, async (params) => {
      allowReading(params.sandbox);
      const results = params.paths.map((path) =>
        metadata(path).then(
          (Ok) => ({ Ok }),
          (thrown: unknown) => ({ Err: toFailure(thrown) }),
        ),
      );
      return { results: await Promise.all(results) };
    }),
    "fs/canonicalize": method(target, async (params) => ({ path: toUri(await fs.realPath(await readable(params))) })),
    "fs/readDirectory": method(target, async (params) => ({
      entries: (await fs.readDirectory(await readable(params))).map(({ name: fileName, kind }) => ({
        fileName,
        isDirectory: kind === "directory",
        isFile: kind === "file",
      })),
    })),
    "fs/walk": method({ ...target, options: walkOptions }, async (params) => {
      const { maxDepth, maxEntries, maxDirectories, followDirectorySymlinks, pruneHiddenDirectories } = params.options;
      const { entries, truncated } = await fs.walk(await readable(params), {
        maxDepth,
        maxEntries,
        followLinks: followDirectorySymlinks ?? false,
        skipHidden: pruneHiddenDirectories ?? false,
      });
      let folders = 0;
      const kept = entries.filter(({ kind }) => {
        if (kind === "directory") folders++;
        return folders <= (maxDirectories ?? Infinity);
      });
      return {
        entries: kept.map(({ path, kind }) => ({ path: toUri(path), kind })),
        errors: [],
        truncated: truncated || kept.length < entries.length,
      };
    }),
    "fs/remove": method({ ...target, recursive: flag, force: flag }, async (params) => {
      const { path } = params;
      const recursive = params.recursive ?? true;
      try {
        await change(params, () => fs.remove(path, { recursive }), ["rm", recursive ? "-r" : "-d", "--", path]);
      } catch (thrown) {
        if (params.force === false || !hasCode(thrown, "not_found")) throw thrown;
      }
    }),
    "fs/copy": method({ sourcePath: uriPath, destinationPath: uriPath, recursive: z.boolean(), sandbox }, (params) => {
      const { sourcePath: from, destinationPath: path, recursive } = params;
      const argv = ["cp", recursive ? "-RT" : "-T", "--", from, path];
      return change({ path, sandbox: params.sandbox }, () => fs.copy(from, path, { recursive }), argv);
    }),
    "pawl/rename": method({ sourcePath: uriPath, destinationPath: uriPath, sandbox }, (params) => {
      const { sourcePath: from, destinationPath: path } = params;
      return change({ path, sandbox: params.sandbox }, () => fs.rename(from, path), ["mv", "-fT", "--", from, path]);
    }),
    "fs/watchMissing": method({}, () => ({ watching: false })),
    "capabilityRoots/discoverV1": method(
      { roots: z.array(z.object({ id: name, path: uriPath, sandbox })).check(z.maxLength(128)) },
      async ({ roots }) => {
        for (const root of roots) allowReading(root.sandbox);
        return { roots: (await environment.discover(roots.map(({ id, path }) => ({ id, path })))).map(rootWithUris) };
      },
    ),
  };
}
