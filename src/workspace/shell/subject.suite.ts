import { expect, onTestFinished } from "vitest";
import { type CreateEnvironment, eventually, subjectOf } from "../../environment/subject.suite.ts";
import { Shell } from "./shell.ts";

/** A shell in an empty folder, both gone when the test ends. */
export async function shellOf(create: CreateEnvironment) {
  const subject = await subjectOf(create);
  const shell = new Shell({ environment: subject.environment, root: subject.folder });
  onTestFinished(() => shell.close());
  const run = shell.execute.bind(shell);
  const out = async (command: string) => (await run(command)).stdout;

  /** Cancels the command once it has printed "ready". */
  function interrupted(command: string) {
    let text = "";
    return run(command, {
      onOutput(_, more) {
        if (!text.includes("ready") && (text + more).includes("ready")) void shell.cancel();
        text += more;
      },
    });
  }

  /** The processes are looked for from the shell, whose numbers for them a confinement may have changed. */
  const living = (pids: string) => out(`for p in ${pids}; do ps -o stat= -p $p | grep -qv Z && echo $p; done`);
  const gone = (pids: string) => eventually(async () => expect(await living(pids)).toBe(""));
  return { ...subject, shell, run, out, interrupted, living, gone };
}
