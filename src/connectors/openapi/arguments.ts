import { randomUUID } from "node:crypto";
import { PawlError } from "../../errors.ts";
import { bytesOf, define } from "../../values/intrinsics.ts";
import { toLosslessJson } from "../../values/json.ts";
import { kindOf } from "../../values/kind.ts";
import { formatPath, type Step } from "../../values/path.ts";
import { isNode, type Node } from "./nodes.ts";

export interface Arguments {
  /** JSON, but for BigInts anywhere and `Uint8Array`s in the body. */
  exact: Node;
  /** The same as a schema sees it: a number for each BigInt, and a string for bytes. */
  plain: Node;
}

export function refusal(steps: readonly Step[], fault: string): PawlError {
  return new PawlError("invalid_arguments", `${formatPath("args", steps)} ${fault}`);
}

/** Runs `work`, and lays what it throws at the door of one argument. */
export function blaming<T>(steps: readonly Step[], work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    if (thrown instanceof PawlError || !(thrown instanceof Error)) throw thrown;
    throw refusal(steps, thrown instanceof URIError ? "holds half of a surrogate pair" : thrown.message);
  }
}

/** A copy with each value that is neither an array nor a plain object replaced. A cycle stays one. */
function mapLeaves(value: unknown, replace: (leaf: unknown) => unknown, copies = new Map<object, object>()): unknown {
  if (typeof value !== "object" || value === null) return replace(value);
  const kind = kindOf(value);
  if (kind !== "array" && kind !== "object") return replace(value);
  const known = copies.get(value);
  if (known) return known;
  const copy = Array.isArray(value) ? new Array(value.length) : {};
  copies.set(value, copy);
  for (const [key, item] of Object.entries(value)) define(copy, key, mapLeaves(item, replace, copies));
  return copy;
}

/** Throws `invalid_arguments` for whatever a request cannot carry without loss. */
export function readArguments(given: unknown): Arguments {
  const args = given ?? {};
  if (!isNode(args) || kindOf(args) !== "object") {
    throw refusal([], "must be an object with any of path, query, headers, cookies and body");
  }
  // What JSON lacks but a request can carry passes the check as a string that stands for it.
  const kept = new Map<unknown, bigint | Uint8Array>();
  const mark = (bytes: boolean) => (leaf: unknown) => {
    const binary = bytes && typeof leaf === "object" && leaf !== null && kindOf(leaf) === "binary";
    if (!binary && typeof leaf !== "bigint") return leaf;
    const key = randomUUID();
    kept.set(key, typeof leaf === "bigint" ? leaf : new Uint8Array(bytesOf(leaf)));
    return key;
  };
  const groups = Object.entries(args).map(([group, value]) => [group, mapLeaves(value, mark(group === "body"))]);
  const json = toLosslessJson(Object.fromEntries(groups)) as Node;
  if (kept.size === 0) return { exact: json, plain: json };
  const plainly = (leaf: unknown): unknown => (typeof kept.get(leaf) === "bigint" ? Number(kept.get(leaf)) : leaf);
  return { exact: mapLeaves(json, (leaf) => kept.get(leaf) ?? leaf) as Node, plain: mapLeaves(json, plainly) as Node };
}
