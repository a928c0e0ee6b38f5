import { constants, type FileHandle, open } from "node:fs/promises";
import * as z from "zod/mini";
import { bytes, invalidRequest, MAX_BLOCK_BYTES, toBase64 } from "../wire/message.ts";
import { uriPath } from "../wire/paths.ts";
import { cannotEnforce, fromSandbox } from "../wire/sandbox.ts";
import { allowReading } from "./confined-files.ts";
import { permissions } from "./files.ts";
import { count, method, name, type Service } from "./method.ts";

const MAX_HANDLES = 128;
const { O_RDONLY, O_WRONLY, O_CREAT, O_TRUNC, O_NONBLOCK } = constants;

async function openFile(path: string, replace: boolean, mode: number | undefined): Promise<FileHandle> {
  // Without O_NONBLOCK, a named pipe would hold one of Node's few threads until its other end was opened.
  const file = await open(path, (replace ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY) | O_NONBLOCK, mode);
  try {
    if (!(await file.stat()).isFile()) throw invalidRequest(`${path} is not a file.`);
    if (replace && mode !== undefined) await file.chmod(mode);
    return file;
  } catch (thrown) {
    await file.close();
    throw thrown;
  }
}

/** Files that are open for reading or writing in blocks. They outlast a connection. */
export function serveHandles(): Service {
  const handles = new Map<string, Promise<FileHandle>>();

  function find(handleId: string): Promise<FileHandle> {
    const file = handles.get(handleId);
    if (!file) throw invalidRequest(`There is no open file "${handleId}".`);
    return file;
  }

  async function close(handleId: string): Promise<void> {
    const file = handles.get(handleId);
    handles.delete(handleId);
    await (await file)?.close();
  }

  const openParams = {
    handleId: name,
    path: uriPath,
    mode: z.nullish(z.enum(["read", "replace"])),
    sandbox: z.optional(z.unknown()),
    permissions,
  };
  const len = z.int().check(z.minimum(1), z.maximum(MAX_BLOCK_BYTES));

  return {
    methods: {
      "fs/open": method(openParams, async ({ handleId, path, mode, sandbox, permissions }) => {
        if (mode === "replace" && fromSandbox(sandbox)) throw cannotEnforce("it confines a write in blocks");
        allowReading(sandbox);
        if (handles.has(handleId)) throw invalidRequest(`The handle id "${handleId}" is taken.`);
        if (handles.size >= MAX_HANDLES) throw invalidRequest(`A session may have ${MAX_HANDLES} files open.`);
        const file = openFile(path, mode === "replace", permissions ?? undefined);
        handles.set(handleId, file);
        await file.catch((thrown: unknown) => {
          handles.delete(handleId);
          throw thrown;
        });
        return { handleId };
      }),
      "fs/readBlock": method({ handleId: name, offset: count, len }, async ({ handleId, offset, len }) => {
        const file = await find(handleId);
        const block = Buffer.allocUnsafe(len);
        let filled = 0;
        while (filled < len) {
          const { bytesRead } = await file.read(block, filled, len - filled, offset + filled);
          if (bytesRead === 0) break;
          filled += bytesRead;
        }
        return { chunk: toBase64(block.subarray(0, filled)), eof: filled < len };
      }),
      "fs/writeBlock": method({ handleId: name, offset: count, chunk: bytes }, async ({ handleId, offset, chunk }) => {
        const file = await find(handleId);
        for (let done = 0; done < chunk.length; ) {
          done += (await file.write(chunk, done, chunk.length - done, offset + done)).bytesWritten;
        }
      }),
      "fs/close": method({ handleId: name }, ({ handleId }) => close(handleId)),
    },
    async close() {
      await Promise.allSettled([...handles.keys()].map(close));
    },
  };
}
