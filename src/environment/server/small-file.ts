import { closeSync, constants, openSync, readSync, statSync } from "node:fs";

const SMALL_BYTES = 64 * 1024;

/**
 * Reads a small file on this thread, since each trip to Node's file threads takes longer than the whole read. Undefined
 * if the file is not small, has changed or cannot be read.
 */
export function readIfSmall(path: string): Uint8Array | undefined {
  let file: number | undefined;
  try {
    const status = statSync(path);
    // Files under /proc claim to be empty.
    if (!status.isFile() || status.size === 0 || status.size > SMALL_BYTES) return undefined;
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const bytes = Buffer.allocUnsafe(status.size + 1);
    return readSync(file, bytes, 0, bytes.length, 0) === status.size ? bytes.subarray(0, status.size) : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
