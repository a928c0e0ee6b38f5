import { createWorkerExecutor } from "../sandbox/worker-executor.ts";

const RUN_PROGRAMS = ["run", "approve", "resume", "resolve", "answer", "retry"];

/** Does what `args` ask, and ends the process. `script` is the absolute path of the executable. */
export async function start(args: readonly string[], script: string): Promise<never> {
  // Not for people, so no help lists it: a remote executor starts it. It ends the process itself.
  if (args[0] === "sandbox-server") await (await import("../sandbox/remote/server.ts")).serveSandbox();

  // Starting the sandbox's thread is the slowest step of a run, so it overlaps with loading everything else.
  const executor = createWorkerExecutor({ ownsProcess: true });
  if (RUN_PROGRAMS.includes(args[0] ?? "")) executor.versions().catch(() => {});

  const { runCommandLine } = await import("./program.ts");
  return runCommandLine(args, { executor, script });
}
