import { PawlError } from "../errors.ts";

export function storeClosed(): PawlError {
  return new PawlError("store_closed", "The store has been closed.", {
    hint: "Wait for all work to finish before calling close(), or open the store again.",
  });
}
