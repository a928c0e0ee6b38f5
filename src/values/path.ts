import { exec, slice, stringify } from "./intrinsics.ts";

export type Step = string | number;

const BARE_KEY = /^[A-Za-z_$][\w$]*$/;
const MAX_KEY_LENGTH = 60;
const STEPS_AT_EACH_END = 8;

export function isBareKey(key: string): boolean {
  return exec(BARE_KEY, key) !== null;
}

/** Such as `value.rows[2]["first name"]`, from the first `length` steps. Long keys and long paths are shortened. */
export function formatPath(root: string, steps: ArrayLike<Step>, length: number = steps.length): string {
  let path = root;
  for (let index = 0; index < length; index++) {
    if (index === STEPS_AT_EACH_END && length > 2 * STEPS_AT_EACH_END) {
      path += "…";
      index = length - STEPS_AT_EACH_END;
    }
    const step = steps[index] ?? "";
    if (typeof step === "number") path += `[${step}]`;
    else if (step.length > MAX_KEY_LENGTH) path += `[${stringify(`${slice(step, 0, MAX_KEY_LENGTH)}…`)}]`;
    else path += isBareKey(step) ? `.${step}` : `[${stringify(step)}]`;
  }
  return path;
}
