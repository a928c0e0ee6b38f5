import { randomUUID } from "node:crypto";
import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, PawlError } from "../errors.ts";
import { isFile } from "./paths.ts";

/** Replaces a file in one step, so that no reader sees half of it. A symbolic link stays one. Owner-only by default. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  const target = isFile(path) ? realpathSync(path) : path;
  const draft = `${target}.${randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(draft, content, { mode, flag: "wx" });
    renameSync(draft, target);
  } catch (cause) {
    if (isFile(draft)) rmSync(draft);
    throw new PawlError("invalid_config", `Cannot write ${path}: ${messageOf(cause)}`, {
      hint: "Check that you can write to its folder.",
      cause,
    });
  }
}
