import type { PartState } from "../api/manifest.ts";
import type { SkillSource } from "../catalog/skill.ts";
import type { WorkspaceReport } from "../engine/parts.ts";
import { probeConfinement } from "../environment/confined.ts";
import { messageOf, PawlError } from "../errors.ts";
import type { WorkspaceConnector } from "./workspace-connectors.ts";
import type { OpenWorkspace } from "./workspace-open.ts";
import type { WorkspaceConfig } from "./workspace-settings.ts";

const PROGRAM_MS = 10_000;
const WARNINGS_SHOWN = 10;

interface Subject {
  open(): Promise<OpenWorkspace>;
  settings: WorkspaceConfig;
  offered: readonly [name: string, entry: WorkspaceConnector][];
  skills: SkillSource | undefined;
  /** The environment is off on purpose. */
  isNone: boolean;
}

function degraded(detail: string, thrown: unknown, remedy: string): PartState {
  const hint = thrown instanceof PawlError ? thrown.hint : undefined;
  return { state: "degraded", detail, reason: messageOf(thrown), remedy: hint ?? remedy };
}

/** Starts the environment and tries what depends on it. Never rejects. */
export async function reportOn({ open, settings, offered, skills, isNone }: Subject): Promise<WorkspaceReport> {
  const enforced = Boolean(settings.confine);
  let workspace: OpenWorkspace;
  try {
    workspace = await open();
    // It may have opened long ago.
    await workspace.environment.fs.stat(workspace.root);
  } catch (thrown) {
    const environment = degraded(
      isNone ? "none" : "unavailable",
      thrown,
      "Check that the exec-server runs, and its address and token.",
    );
    const dependent = degraded("unknown", "There is no environment to try it in.", "Repair the environment first.");
    const shortcomings = new Map(
      offered.map(([name]) => [name, { reason: messageOf(thrown), remedy: "Repair the environment." }]),
    );
    return { environment, confinement: { ...dependent, enforced }, ...(skills && { skills: dependent }), shortcomings };
  }
  const shortcomings = new Map<string, { reason: string; remedy: string }>();
  for (const [name, entry] of offered) {
    const lack = await entry.shortcoming?.(workspace).catch(() => undefined);
    if (lack) shortcomings.set(name, lack);
    for (const { argv, reason, remedy } of (await entry.needs?.(workspace).catch(() => [])) ?? []) {
      if (!shortcomings.has(name) && !(await runs(workspace, argv))) shortcomings.set(name, { reason, remedy });
    }
  }
  return {
    environment: { state: "ready", detail: `${workspace.environment.address}, in ${workspace.root}` },
    confinement: { ...(await confinementOf(workspace)), enforced },
    ...(skills && { skills: await skillsOf(skills) }),
    shortcomings,
  };
}

async function runs({ unconfined, root }: OpenWorkspace, argv: readonly string[]): Promise<boolean> {
  try {
    const child = await unconfined.spawn({ argv, cwd: root, inherit: "core", onOutput() {} });
    const timer = setTimeout(() => child.kill().catch(() => {}), PROGRAM_MS);
    return (await child.exited.finally(() => clearTimeout(timer))) === 0;
  } catch {
    return false;
  }
}

async function confinementOf({ environment, root, settings: { confine } }: OpenWorkspace): Promise<PartState> {
  const network = typeof confine === "object" && confine.network ? "with" : "no";
  const detail = confine ? `on, ${network} network` : "off";
  const remedy = "Confinement needs Linux, with bubblewrap installed and user namespaces allowed.";
  const support = await probeConfinement(environment);
  if (!support.available) return { state: "degraded", detail, reason: support.reason, remedy: support.hint ?? remedy };
  try {
    // The probe writes nowhere, so it does not try the folders that the config names.
    if (confine) await (await environment.spawn({ argv: ["/bin/sh", "-c", ":"], cwd: root, onOutput() {} })).closed;
    return { state: "ready", detail };
  } catch (thrown) {
    return degraded(detail, thrown, 'Correct "workspace": { "confine": … }.');
  }
}

async function skillsOf(source: SkillSource): Promise<PartState> {
  const remedy = 'Correct those files, or "workspace": { "capabilityRoots": … }. The other skills still work.';
  try {
    const { skills, warnings } = await source.list();
    const detail = `${skills.length} found`;
    if (warnings.length === 0) return { state: "ready", detail };
    const more = warnings.length > WARNINGS_SHOWN ? [`And ${warnings.length - WARNINGS_SHOWN} more.`] : [];
    return { state: "degraded", detail, reason: [...warnings.slice(0, WARNINGS_SHOWN), ...more].join("\n"), remedy };
  } catch (thrown) {
    return degraded("unknown", thrown, "Repair the environment first.");
  }
}
