// Decides what each client's servers and rules become in Pawl's configs.
import { summarizeEntry } from "../entry-summary.ts";
import { piecesOf } from "../variables.ts";
import type { Entry, Level, Verdict } from "./client.ts";
import { stringsAt, valueAt } from "./edit.ts";
import { Untranslatable } from "./fields.ts";
import { rulesFor, type ToolRule } from "./permissions.ts";
import type { Found, Listed, Survey } from "./survey.ts";
import type { Target } from "./target.ts";

/** With `--config` both are the same. */
export type Targets = { user: Target; project: Target | undefined };

/** One server of Pawl's, and the clients' entries that it stands for. */
export interface Imported {
  name: string;
  target: Target;
  /** False if the config had it already. */
  added: boolean;
  sources: Found[];
}

export interface Plan {
  servers: Imported[];
  rules: { verdict: Verdict; rule: string; file: string }[];
  left: (Listed & { because: string })[];
  /** What the project's files would add, given consent: one line each. */
  withheld: string[];
}

/** Edits the targets in memory. Without `consent`, a project's files can only restrict. */
export function planImport(surveys: readonly Survey[], targets: Targets, consent: boolean): Plan {
  const plan: Plan = { servers: [], rules: [], left: surveys.flatMap((survey) => survey.untranslatable), withheld: [] };
  const visibleFrom = (target: Target): Target[] => [...new Set([target, targets.user])];
  const identities = new Map<Target, Map<string, string>>();
  for (const target of visibleFrom(targets.project ?? targets.user)) {
    identities.set(target, new Map(target.servers.map(([name, entry]) => [target.identityOf(entry), name])));
  }

  function freeName({ name, client }: Found): string {
    const taken = new Set(visibleFrom(targets.project ?? targets.user).flatMap((target) => target.names));
    // A dot or a star in a name would let its rules reach other servers.
    const stem = name.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 64) || "server";
    const marked = `${stem}_${client.id.replace("-", "_")}`;
    let free = taken.has(stem) ? marked : stem;
    for (let count = 2; taken.has(free); count++) free = `${marked}_${count}`;
    return free;
  }

  /** A project that narrows a server of the user's gets its own copy, under the same name. */
  function place(found: Found, target: Target, narrowed: boolean): Imported | undefined {
    const entry = target.vault.withInputFiles(target.rooted(found.entry, found.table.level));
    checkAddress(entry);
    const identity = target.identityOf(entry);
    for (const holder of narrowed ? [target] : visibleFrom(target)) {
      const name = identities.get(holder)?.get(identity);
      if (name === undefined) continue;
      // It is the user's already. Without consent, the project's file is left as it is.
      if (found.table.level === "project" && !consent && holder !== target) return undefined;
      const known = plan.servers.find((server) => server.target === holder && server.name === name);
      if (known?.added && holder === target) merge(known, entry);
      return known ?? remember({ name, target: holder, added: false, sources: [] });
    }
    if (found.table.level === "project" && !consent) {
      plan.withheld.push(`${found.name}: ${summarizeEntry(found.entry)}, from ${found.table.file}`);
      return undefined;
    }
    const copied = identities.get(targets.user)?.get(identity);
    const name = copied !== undefined && !target.names.includes(copied) ? copied : freeName(found);
    target.edit({ kind: "set", path: ["mcpServers", name], value: target.vault.seal(entry, name) });
    identities.get(target)?.set(identity, name);
    return remember({ name, target, added: true, sources: [] });
  }

  function remember(server: Imported): Imported {
    plan.servers.push(server);
    return server;
  }

  function addRule(server: Pick<Imported, "name" | "target">, { verdict, tool, level }: ToolRule): void {
    const target = level === "project" ? targets.project : server.target;
    const rule = `${server.name}.${tool}`;
    if (!target || visibleFrom(target).some(({ content }) => stringsAt(content, "policy", verdict).includes(rule)))
      return;
    if (level === "project" && !consent && (verdict === "allow" || !target.counts)) {
      plan.withheld.push(`${verdict} ${rule}`);
      return;
    }
    target.edit({ kind: "add", path: ["policy", verdict], value: rule });
    plan.rules.push({ verdict, rule, file: target.file });
  }

  function carryRules(found: Found, server: Imported, { client, permissions }: Survey): void {
    const { level } = found.table;
    const { rules, only = found.entry.only } = rulesFor(client, permissions, found.name);
    for (const rule of [...found.rules.map((own) => ({ ...own, level })), ...rules]) addRule(server, rule);
    if (only === undefined || server.target !== targets[level] || (level === "project" && !consent)) return;
    const path = ["mcpServers", server.name, "only"];
    const earlier = valueAt(server.target.content, ...path);
    const value = Array.isArray(earlier) ? earlier.filter((tool) => only.includes(tool)) : only;
    server.target.edit({ kind: "set", path, value });
  }

  for (const level of ["user", "project"] satisfies Level[]) {
    const target = targets[level];
    for (const survey of surveys) {
      for (const found of survey.servers) {
        if (found.table.level !== level || !target) continue;
        try {
          const server = place(found, target, found.entry.only !== undefined);
          server?.sources.push(found);
          if (server) carryRules(found, server, survey);
        } catch (thrown) {
          if (!(thrown instanceof Untranslatable)) throw thrown;
          plan.left.push({ ...found, because: thrown.message });
        }
      }
    }
  }

  // A project's rules may name a server of the user's that an import elsewhere has already moved.
  for (const { client, permissions, servers } of surveys) {
    for (const [name] of targets.user.servers) {
      const prefix = client.permissions?.prefix(name);
      if (prefix === undefined || servers.some((found) => found.name === name)) continue;
      const naming = permissions.filter(({ level, pattern }) => level === "project" && pattern.startsWith(prefix));
      for (const rule of rulesFor(client, naming, name).rules) addRule({ name, target: targets.user }, rule);
    }
  }
  return { ...plan, withheld: [...new Set(plan.withheld)] };
}

/** A server is on if any client has it on, and gets the most time that any gives it. */
function merge({ name, target }: Imported, entry: Entry): void {
  if (!entry.disabled) target.edit({ kind: "remove", path: ["mcpServers", name, "disabled"] });
  for (const key of ["startupTimeoutMs", "timeoutMs"] as const) {
    const [path, value = 0] = [["mcpServers", name, key], entry[key]];
    if (value > Number(valueAt(target.content, ...path) ?? 0)) target.edit({ kind: "set", path, value });
  }
}

function checkAddress({ url }: Entry): void {
  const [start, more] = piecesOf(url ?? "");
  if (typeof start !== "string") return;
  if (!/^https?:/i.test(start) || (more === undefined && !URL.canParse(start))) {
    throw new Untranslatable("its URL is not an HTTP address");
  }
}
