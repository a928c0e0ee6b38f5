import * as z from "zod/mini";
import { PawlError } from "../../errors.ts";
import { variablesFor } from "../local/variables.ts";
import type { SpawnOptions } from "../process.ts";
import { uriPath } from "../wire/paths.ts";
import { cannotEnforce, fromSandbox } from "../wire/sandbox.ts";
import { flag, name } from "./method.ts";

const variables = z.record(z.string(), z.string());
const patterns = z._default(z.array(name).check(z.maxLength(1024)), []);
const side = z.int().check(z.minimum(1), z.maximum(65_535));
const envPolicy = z.object({
  inherit: z.enum(["all", "core", "none"]),
  ignoreDefaultExcludes: flag,
  exclude: patterns,
  set: z._default(variables, {}),
  includeOnly: patterns,
});

export const terminalSize = { rows: side, columns: side };
export const spawnParams = {
  processId: name,
  argv: z.array(z.string()).check(z.minLength(1)),
  cwd: uriPath,
  env: variables,
  envPolicy: z.nullish(envPolicy),
  tty: z.boolean(),
  ttySize: z.nullish(z.object(terminalSize)),
  pipeStdin: flag,
  arg0: z.nullish(z.string()),
  sandbox: z.optional(z.unknown()),
  enforceManagedNetwork: flag,
  networkProxy: z.optional(z.unknown()),
};

export type SpawnParams = z.infer<z.ZodMiniObject<typeof spawnParams>>;

/** `*` and `?`, in any case. Only the latest star is ever retried, so no pattern is slow. */
function matches(pattern: string, text: string): boolean {
  const [wanted, given] = [pattern.toUpperCase(), text.toUpperCase()];
  let [at, star, retry] = [0, -1, 0];
  for (let index = 0; index < given.length; ) {
    if (wanted[at] === "*") [star, retry] = [++at, index];
    else if (wanted[at] === "?" || wanted[at] === given[index]) [at, index] = [at + 1, index + 1];
    else if (star < 0) return false;
    else [at, index] = [star, ++retry];
  }
  return /^\**$/.test(wanted.slice(at));
}

function variablesOf({ env, envPolicy: policy }: SpawnParams): Pick<SpawnOptions, "env" | "inherit"> {
  if (!policy) return { inherit: "none", env };
  const exclude = policy.ignoreDefaultExcludes ? policy.exclude : [...policy.exclude, "*KEY*", "*SECRET*", "*TOKEN*"];
  const { includeOnly, inherit, set } = policy;
  if (exclude.length + includeOnly.length === 0) return { inherit, env: { ...set, ...env } };
  const among = (list: string[], key: string): boolean => list.some((pattern) => matches(pattern, key));
  const kept = Object.entries(variablesFor({ inherit })).filter(([key]) => !among(exclude, key));
  const base = [...kept, ...Object.entries(set)].filter(([key]) => includeOnly.length === 0 || among(includeOnly, key));
  return { inherit: "none", env: { ...Object.fromEntries(base), ...env } };
}

export function toSpawnOptions(params: SpawnParams): Omit<SpawnOptions, "onOutput"> {
  if (params.enforceManagedNetwork || params.networkProxy) throw cannotEnforce("it has no managed network proxy");
  if (params.arg0 && params.arg0 !== params.argv[0]) {
    throw new PawlError("unsupported", "This server cannot set arg0.", { hint: "Leave it out." });
  }
  return {
    argv: params.argv,
    cwd: params.cwd,
    ...variablesOf(params),
    tty: params.tty && (params.ttySize ?? true),
    stdin: params.pipeStdin ?? false,
    confinement: fromSandbox(params.sandbox),
  };
}
