import { posix, win32 } from "node:path";
import type { Environment, EnvironmentInfo } from "../../environment/environment.ts";
import { BoundedOutput } from "../../environment/output/bounded-output.ts";
import { hasCode, PawlError } from "../../errors.ts";
import { waitFor } from "./patience.ts";

const CAPTURE_MS = 10_000;

/** A folder of an environment, and how paths are read and shown there. */
export interface Place {
  environment: Environment;
  info: EnvironmentInfo;
  paths: typeof posix;
  root: string;
  /** The top of the file system: where a helper program can run without finding the project's files as its own modules. */
  neutral: string;
  /** The real path, which is what adapters report. Rejects with `not_found`. */
  locate(path: string, what: string): Promise<string>;
  /** As `locate`. Rejects with `invalid_argument` if it is no folder. */
  locateFolder(path: string): Promise<string>;
  /** From the root, if it is inside. */
  show(path: string): string;
  /** The output of a short command, or undefined if it is missing, fails or hangs. */
  capture(argv: readonly string[]): Promise<string | undefined>;
}

export async function openPlace(environment: Environment, givenRoot: string): Promise<Place> {
  const info = await environment.info();
  const paths = info.platform === "win32" ? win32 : posix;

  async function real(path: string, what: string): Promise<string> {
    try {
      return await environment.fs.realPath(path);
    } catch (cause) {
      if (!hasCode(cause, "not_found")) throw cause;
      const hint = "Give a path that exists: absolute, or from the workspace root.";
      throw new PawlError("not_found", `The ${what} ${JSON.stringify(path)} does not exist.`, { hint, cause });
    }
  }

  const root = await real(paths.resolve(info.cwd, givenRoot), "workspace root");
  const neutral = paths.parse(root).root;
  return {
    environment,
    info,
    paths,
    root,
    neutral,
    locate: (path, what) => real(paths.resolve(root, path), what),
    async locateFolder(path) {
      const found = await real(paths.resolve(root, path), "folder");
      if ((await environment.fs.stat(found)).kind === "directory") return found;
      throw new PawlError("invalid_argument", `${JSON.stringify(found)} is not a folder.`, {
        hint: "Give `cwd` the folder that the program is to run in, or leave it out.",
      });
    },
    show: (path) => (path.startsWith(root + paths.sep) ? path.slice(root.length + 1).replaceAll(paths.sep, "/") : path),
    async capture(argv) {
      const output = new BoundedOutput({ headBytes: 1 << 20, tailBytes: 0 });
      try {
        const child = await environment.spawn({
          argv,
          cwd: neutral,
          onOutput: (stream, bytes) => (stream === "stdout" ? output.push(bytes) : undefined),
        });
        const code = await waitFor(child.closed, "a command", { timeoutMs: CAPTURE_MS }).catch(async (error) => {
          await child.kill();
          throw error;
        });
        return code === 0 ? output.whole() : undefined;
      } catch (error) {
        if (hasCode(error, "spawn_not_found", "spawn_failed", "timeout")) return undefined;
        throw error;
      }
    },
  };
}
