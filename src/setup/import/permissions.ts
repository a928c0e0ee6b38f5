// Turns a client's rules over its own names for tools into rules over one server's tools.
import { remainders } from "../../catalog/glob.ts";
import { escapeReferences } from "../variables.ts";
import type { Client, Level, Permission, Verdict } from "./client.ts";

export interface ToolRule {
  verdict: Verdict;
  tool: string;
  level: Level;
}

/** A client's rule as globs over one server's tools, in their shortest form. */
export function toolGlobs(pattern: string, prefix: string): string[] {
  const rests = remainders(pattern.replace(/\*+/g, "*"), prefix);
  return rests.includes("*") ? ["*"] : rests;
}

/**
 * Where Pawl cannot say the same, it is stricter. `only` is set when a client whose last rule wins denies the whole
 * server and then makes exceptions.
 */
export function rulesFor(
  client: Client,
  permissions: readonly Permission[],
  server: string,
): { rules: ToolRule[]; only?: string[] } {
  const prefix = client.permissions?.prefix(server) ?? "";
  const all = permissions.flatMap(({ verdict, pattern, level }) =>
    toolGlobs(pattern, prefix).map((rest) => ({ verdict, level, tool: escapeReferences(rest) })),
  );
  if (!client.permissions?.lastWins) return { rules: all };

  // The user's rules also hold outside the project, so no rule of the project's replaces one.
  let only: string[] | undefined;
  const rules = (["user", "project"] as const).flatMap((level) => {
    const own = all.filter((rule) => rule.level === level);
    const start = Math.max(own.map(({ tool }) => tool).lastIndexOf("*"), 0);
    const standing = [...new Map(own.slice(start).map((rule) => [rule.tool, rule])).values()];
    const [first, ...later] = standing;
    const exceptions = later.filter(({ verdict }) => verdict !== "deny");
    if (first?.tool !== "*" || first.verdict === "allow" || exceptions.length === 0) return standing;
    if (first.verdict === "ask") return later;
    if (level === "project") return standing;
    only = exceptions.map(({ tool }) => tool);
    return later;
  });
  return { rules, only };
}
