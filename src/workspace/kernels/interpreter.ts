import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { PawlError } from "../../errors.ts";
import { within } from "../../waiting/promises.ts";
import FIRST_PROGRAM from "./first-program.sh?raw";
import type { KernelOptions } from "./kernel.ts";
import { KERNEL_LIMITS } from "./limits.ts";

/** Looks as the kernel itself will be started: on that machine, in its folder, and under its confinement. */
export async function findInterpreter(options: KernelOptions, usual: readonly string[], hint: string): Promise<string> {
  const { environment, cwd, env, interpreter } = options;
  if ((await environment.info()).platform === "win32") {
    throw new PawlError("kernel_unavailable", "Kernels need a POSIX machine.", { hint: "On Windows, use WSL." });
  }
  const candidates = interpreter === undefined ? usual : [interpreter];
  const printed: Uint8Array[] = [];
  const child = await environment.spawn({
    argv: ["/bin/sh", "-c", FIRST_PROGRAM, "pawl-kernel", ...candidates],
    cwd,
    env,
    onOutput(stream, bytes) {
      if (stream === "stdout") printed.push(Buffer.from(bytes));
    },
  });
  if ((await within(child.closed, KERNEL_LIMITS.startMs)) === undefined) await child.kill();
  const found = Buffer.concat(printed).toString().replace(/\n$/, "");
  if (found) return found;
  throw new PawlError("kernel_unavailable", `No interpreter was found. Looked for ${candidates.join(", ")}.`, { hint });
}

/** A kernel's program. It travels as an argument, so the machine needs neither Pawl nor a folder to write in. */
export function kernelSource(file: "kernel.py" | "kernel.cjs"): Promise<string> {
  return readFile(createRequire(import.meta.url).resolve(`#kernels/${file}`), "utf8");
}
