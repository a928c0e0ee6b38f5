import { messageOf, PawlError } from "../errors.ts";
import { MAX_DEPTH } from "./format.ts";
import { formatPath, type Step } from "./path.ts";

/** Where a walk stands: at each depth, the object being read and the step taken into it. */
export interface Trail {
  parents: object[];
  steps: Step[];
}

const NOT_DATA = {
  function: { what: "a function", hint: "Only data can be passed. Call the function and pass its result." },
  symbol: { what: "a symbol", hint: "Use a string in its place." },
  promise: { what: "a Promise", hint: "An await is missing. For an array of promises, use await Promise.all(…)." },
  iterator: { what: "an iterator", hint: "Collect its items first, with Array.from(…)." },
  weak: { what: "a weak collection", hint: "Its entries cannot be listed. Use a Map or a Set." },
};

export function notData(kind: keyof typeof NOT_DATA, trail: Trail, depth: number): PawlError {
  const { what, hint } = NOT_DATA[kind];
  const path = formatPath("value", trail.steps, depth);
  return new PawlError("unencodable", `${path} is ${what}, which cannot be encoded`, { hint });
}

/** The first cycle among the first `length` parents, if there is one. */
export function cycleIn({ parents, steps }: Trail, length: number): PawlError | undefined {
  for (let inner = 1; inner < length; inner++) {
    for (let outer = 0; outer < inner; outer++) {
      if (parents[inner] !== parents[outer]) continue;
      const cycle = `${formatPath("value", steps, inner)} refers back to ${formatPath("value", steps, outer)}`;
      return new PawlError("unencodable", `${cycle}, and a cycle cannot be encoded`, {
        hint: "Leave that reference out, or replace it with an id.",
      });
    }
  }
  return undefined;
}

export function tooDeep(trail: Trail, depth: number): PawlError {
  const path = formatPath("value", trail.steps, depth);
  return new PawlError("unencodable", `${path} is nested more than ${MAX_DEPTH} levels deep`, {
    hint: "Flatten the value, for example into an array of nodes that refer to each other by id.",
  });
}

export function tooLarge(maxBytes: number): PawlError {
  return new PawlError("too_large", `The value takes more than the limit of ${maxBytes} bytes`, {
    hint: "Pass less at a time: filter it, summarize it or split it into pages.",
  });
}

/** QuickJS throws an `InternalError`, or `null`, when it runs out of memory. That is no fault of the value's. */
export function isEngineFailure(thrown: unknown): boolean {
  return thrown === null || (thrown as { name?: unknown } | undefined)?.name === "InternalError";
}

export function unreadable(thrown: unknown, trail: Trail, depth: number): unknown {
  if (thrown instanceof PawlError || isEngineFailure(thrown)) return thrown;
  const path = formatPath("value", trail.steps, depth);
  return new PawlError("unencodable", `${path} could not be read: ${messageOf(thrown)}`, {
    hint: "A getter or a toJSON method threw. Copy the data that you need into a plain object.",
    cause: thrown,
  });
}
