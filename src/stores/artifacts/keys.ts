import { PawlError } from "../../errors.ts";

export const EXECUTION_ID = /^[0-9a-f]{1,128}$/;
const HASH = /^[0-9a-f]{64}$/;

/** Keys become parts of paths, and a hash comes from a journal, which may be damaged. */
export function checkKeys(executionId: string, hash?: string): void {
  if (EXECUTION_ID.test(executionId) && (hash === undefined || HASH.test(hash))) return;
  throw new PawlError("store_damaged", "An artifact's execution id or hash is malformed.", {
    hint: "Both are lower-case hexadecimal, and a hash has 64 digits.",
  });
}
