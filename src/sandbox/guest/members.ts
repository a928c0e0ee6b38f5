import { messageOf } from "../../errors.ts";
import { decode, encode } from "../../values/codec.ts";
import { define, host, limits } from "./host.ts";
import { callBuiltin, callSite, refuse } from "./requests.ts";
import { describe } from "./thrown.ts";

type Snippet = (input: unknown) => (input: unknown) => Promise<unknown>;

/** By name: an execution keeps to one version of each. */
const compiled: Record<string, Snippet | undefined> = Object.create(null);
/** Only the first answer for a name has its code. */
const sources: Record<string, string | undefined> = Object.create(null);

/** A stack ends at the last `await`. This continues an error's with the place that was waiting for it. */
function through(error: unknown, site: string): unknown {
  try {
    if (error instanceof Error) define(error, { stack: `${error.stack}${site}` });
  } catch {
    // A frozen error keeps the stack that it has.
  }
  return error;
}

function unrecordable(name: unknown, value: unknown, thrown: unknown, site: string): Promise<never> {
  let reason = messageOf(thrown);
  try {
    encode(value, limits.maxValueBytes);
  } catch (error) {
    // This path starts at the value, and not at the request that carried it.
    reason = messageOf(error);
  }
  const message = `codemode.step("${name}") ran, but its value cannot be recorded: ${reason}`;
  const hint =
    "Return plain data within the size limit from the step, or nothing; keep the rest in a variable outside it.";
  return refuse("codemode.step", message, hint, site);
}

/** The function runs again on replay, with its calls served from the journal: skipping it would renumber later calls. */
export async function step(name: unknown, fn: unknown): Promise<unknown> {
  if (typeof fn !== "function") {
    const error = new TypeError(
      `codemode.step takes a name and a function, and was given ${typeof fn} for the function.`,
    );
    define(error, { hint: 'Wrap the work in a function: `await codemode.step("name", async () => { … })`.' });
    throw error;
  }
  const site = callSite(step);
  const number = await callBuiltin("step", [name], site);
  try {
    const value: unknown = await fn();
    return await callBuiltin("step.end", [number, value], site, (thrown) => unrecordable(name, value, thrown, site));
  } catch (error) {
    await callBuiltin("step.fail", [number, JSON.parse(describe(error)).message], site);
    throw error;
  }
}

export async function run(name: unknown, input: unknown): Promise<unknown> {
  const site = callSite(run);
  let copy = input;
  try {
    copy = decode(encode(input, limits.maxValueBytes));
  } catch {
    // The request meets the same fault, and words it as it would for every call.
  }
  const found = (await callBuiltin("run", [name, copy], site)) as { name: string; code?: string };
  sources[found.name] ??= found.code;
  try {
    compiled[found.name] ??= host.compile(found.name, sources[found.name] as string) as Snippet;
    return await (compiled[found.name] as Snippet)(copy)(copy);
  } catch (error) {
    throw through(error, site);
  }
}
