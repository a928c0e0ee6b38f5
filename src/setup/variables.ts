import { homedir } from "node:os";
import type { KeyPath, Mistake } from "./mistake.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** `${NAME}` and `${NAME:-default}`, also behind the `env:` and `input:` of other clients. A second `$` escapes it. */
const REFERENCE = /\$(\$?)\{(?:input:([\w.-]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?)\}/g;

/** Expands every string in parsed JSON, once: what a variable holds is never expanded again. */
export function expandVariables<Value>(
  value: Value,
  environment: Environment,
  folder: string,
): { value: Value; unset: Mistake[] } {
  const unset: Mistake[] = [];

  function lookUp(name: string): string | undefined {
    if (Object.hasOwn(environment, name)) return environment[name];
    if (name === "workspaceFolder") return folder;
    return name === "userHome" ? homedir() : undefined;
  }

  function expand(text: string, path: KeyPath): string {
    return text.replace(REFERENCE, (whole, escaped: string, input?: string, name = "", fallback?: string) => {
      if (escaped) return whole.slice(1);
      const found = lookUp(name);
      if (fallback !== undefined) return found || fallback;
      if (found !== undefined) return found;
      unset.push(
        input
          ? { path, problem: `uses the editor's input "${input}"`, fix: `Use an environment variable: \${NAME}.` }
          : {
              path,
              problem: `uses the variable ${name}, which is not set`,
              fix: `Set ${name}, or give it a default: \${${name}:-value}.`,
            },
      );
      return whole;
    });
  }

  function walk(node: unknown, path: KeyPath): unknown {
    if (typeof node === "string") return expand(node, path);
    if (Array.isArray(node)) return node.map((item, index) => walk(item, [...path, index]));
    if (typeof node !== "object" || node === null) return node;
    return Object.fromEntries(Object.entries(node).map(([key, item]) => [key, walk(item, [...path, key])]));
  }

  return { value: walk(value, []) as Value, unset };
}
