import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import { hasCode, PawlError } from "../../errors.ts";
import { bytes, MIB, toBase64 } from "../wire/message.ts";
import { toUri } from "../wire/paths.ts";
import { parseAnswer } from "./handshake.ts";
import { type Requests, unsupported } from "./requests.ts";

/** Small enough to get through a connection that keeps dropping, and not to hold up other messages. */
const BLOCK_BYTES = 256 * 1024;
const BLOCKS_IN_FLIGHT = 4;
const MAX_READ = 256 * MIB;
const MAX_WHOLE_WRITE = 47 * MIB;

const block = z.object({ chunk: bytes });
const sized = z.object({ size: z.number() });

const tooLarge = (path: string): PawlError =>
  new PawlError("too_large", `${path} is over 256 MiB.`, { hint: "Read it a range at a time." });

/** A plain server may forget a handle at a drop, so there a request on one is never sent again. */
async function withHandle<T>(
  requests: Requests,
  params: object,
  use: (call: (method: string, params: object) => Promise<unknown>) => Promise<T>,
): Promise<T> {
  const send = (await requests.peer()).extended ? requests.repeatable : requests.once;
  const handleId = randomUUID().replaceAll("-", "");
  try {
    await requests.once("fs/open", { handleId, ...params });
    return await use((method, more) => send(method, { handleId, ...more }));
  } finally {
    requests.repeatable("fs/close", { handleId }).catch(() => {});
  }
}

function readBlocks(requests: Requests, path: string, offset: number, length: number): Promise<Uint8Array> {
  return withHandle(requests, { path: toUri(path) }, async (call) => {
    const blocks: Uint8Array[] = [];
    let total = 0;
    for (let width = 1; total < length; width = BLOCKS_IN_FLIGHT) {
      const starts = Array.from({ length: width }, (_, n) => total + n * BLOCK_BYTES).filter((at) => at < length);
      const reads = starts.map((at) =>
        call("fs/readBlock", { offset: offset + at, len: Math.min(BLOCK_BYTES, length - at) }),
      );
      for (const answer of await Promise.all(reads)) {
        const { chunk } = parseAnswer(block, answer);
        blocks.push(chunk);
        total += chunk.length;
        if (total > MAX_READ) throw tooLarge(path);
        if (chunk.length < BLOCK_BYTES) return joined(blocks);
      }
      if (width === 1 && length === Infinity) {
        const { size } = parseAnswer(sized, await requests.repeatable("fs/getMetadata", { path: toUri(path) }));
        if (size > MAX_READ) throw tooLarge(path);
      }
    }
    return joined(blocks);
  });
}

function joined(blocks: Uint8Array[]): Uint8Array {
  const all = Buffer.concat(blocks);
  return new Uint8Array(all.buffer, all.byteOffset, all.length);
}

export async function readFile(requests: Requests, path: string, offset = 0, length = Infinity): Promise<Uint8Array> {
  if ((await requests.peer()).extended) {
    const first = { path: toUri(path), offset, length: Math.min(length, BLOCK_BYTES) };
    const { chunk } = parseAnswer(block, await requests.repeatable("pawl/readRange", first));
    if (chunk.length < BLOCK_BYTES || length === BLOCK_BYTES) return chunk;
    // From the start again, through one handle: the file may be replaced meanwhile.
    return readBlocks(requests, path, offset, length);
  }
  for (let tries = 1; ; tries++) {
    try {
      return await readBlocks(requests, path, offset, length);
    } catch (thrown) {
      if (tries === 3 || !hasCode(thrown, "environment_lost")) throw thrown;
    }
  }
}

export async function writeFile(
  requests: Requests,
  path: string,
  data: Uint8Array,
  permissions?: number,
): Promise<void> {
  const target = { path: toUri(path), permissions };
  if (data.length <= BLOCK_BYTES || !(await requests.peer()).writesBlocks) {
    if (data.length > MAX_WHOLE_WRITE) throw unsupported("write a file of over 47 MiB");
    await requests.once("fs/writeFile", { ...target, dataBase64: toBase64(data) });
    return;
  }
  await withHandle(requests, { ...target, mode: "replace" }, async (call) => {
    let next = 0;
    async function writeSome(): Promise<void> {
      while (next < data.length) {
        const offset = next;
        next += BLOCK_BYTES;
        await call("fs/writeBlock", { offset, chunk: toBase64(data.subarray(offset, next)) });
      }
    }
    await Promise.all(Array.from({ length: BLOCKS_IN_FLIGHT }, writeSome)).catch((cause: unknown) => {
      next = data.length;
      if (!hasCode(cause, "environment_unavailable")) throw cause;
      throw new PawlError("environment_lost", `The environment was lost while ${path} was being written.`, { cause });
    });
  });
}
