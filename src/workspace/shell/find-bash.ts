import type { Environment } from "../../environment/environment.ts";
import { hasCode, PawlError } from "../../errors.ts";

/** The name to start bash by there. */
export async function findBash(environment: Environment): Promise<string> {
  const { shell, platform } = await environment.info();
  if (platform === "win32") {
    throw new PawlError("shell_unavailable", "The shell needs bash and POSIX processes, which Windows lacks.", {
      hint: "Run Pawl, or the workspace's exec-server, under WSL.",
    });
  }
  return shell.name === "bash" ? shell.path : "bash";
}

/** Turns a failure to start bash into one that says what to do. */
export function explainMissingBash(error: unknown): never {
  if (!hasCode(error, "spawn_not_found")) throw error;
  throw new PawlError(
    "shell_unavailable",
    "The shell needs bash, which is not installed in the workspace's environment.",
    {
      hint: "Install bash there, on the PATH.",
      cause: error,
    },
  );
}

/** Rejects with the reason if no shell can be started there. */
export async function probeBash(environment: Environment, cwd: string): Promise<void> {
  const argv = [await findBash(environment), "--norc", "-p", "-c", ":"];
  const child = await environment.spawn({ argv, cwd, onOutput() {} }).catch(explainMissingBash);
  await child.closed;
}
