import { PawlError } from "../../errors.ts";
import type { Environment } from "../environment.ts";
import type { Confinement } from "../process.ts";
import { cannotEnforce, fromSandbox } from "../wire/sandbox.ts";

/** A confined reader may read all that is not hidden, so without hidden paths there is nothing to enforce. */
export function allowReading(sandbox: unknown): void {
  if (fromSandbox(sandbox)?.hidden?.length) throw cannotEnforce("it hides paths from a filesystem call");
}

/**
 * Changes files by a confined program. A check of the path would not do: a confined process could swap a folder for a
 * link between the check and the change.
 */
export async function changeConfined(
  environment: Environment,
  confinement: Confinement,
  argv: string[],
  input?: Uint8Array,
): Promise<void> {
  // A confined program otherwise gets a /tmp of its own, where a change would seem to succeed and then vanish.
  const ownsTemp = confinement.writable.some((path) => /^\/(tmp\/?)?$/.test(path));
  const readOnly = [...(confinement.readOnly ?? []), ...(ownsTemp ? [] : ["/tmp"])];
  let complaint = "";
  const child = await environment.spawn({
    argv,
    cwd: "/",
    inherit: "none",
    env: { PATH: "/usr/bin:/bin", LC_ALL: "C" },
    stdin: input !== undefined,
    confinement: { ...confinement, readOnly },
    onOutput(_, bytes) {
      complaint = (complaint + Buffer.from(bytes).toString()).slice(0, 2000);
    },
  });
  // A program that is refused the file stops reading, and its exit code says so.
  if (input)
    await child.write(input).then(
      () => child.closeStdin(),
      () => {},
    );
  if ((await child.closed) === 0) return;
  throw new PawlError(complaint.includes("No such file") ? "not_found" : "io_error", complaint.trim());
}
