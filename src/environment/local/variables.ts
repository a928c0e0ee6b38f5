import type { SpawnOptions } from "../process.ts";

const CORE =
  /^(PATH|HOME|USER|USERNAME|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|PATHEXT|SYSTEMROOT|COMSPEC|USERPROFILE)$/i;
const TOKEN = /^PAWL_(\w+_)?TOKEN$|^PAWL_EXEC_SERVER_URL$/i;

/** A child's variables. The address of an exec-server counts as a token, since it may hold one. */
export function variablesFor({ inherit = "all", env, tty }: SpawnOptions): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const name of inherit === "none" ? [] : Object.keys(process.env)) {
    if (inherit === "all" ? !TOKEN.test(name) : CORE.test(name)) variables[name] = process.env[name] ?? "";
  }
  if (tty) variables.TERM ??= "xterm-256color";
  return { ...variables, ...env };
}
