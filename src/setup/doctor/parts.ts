import type { PartState } from "../../api/manifest.ts";
import type { Check, Finding } from "./check.ts";

function findingOf(name: string, part: PartState | undefined, level: "warning" | "problem"): Finding[] {
  if (part?.state !== "degraded") return [];
  return [{ level, message: `${name}: degraded (${part.detail}). ${part.reason}`, fix: part.remedy }];
}

/** What the runtime's manifest calls degraded. A connector that is down has a check of its own. */
export const partsCheck: Check = {
  name: "parts",
  run({ manifest, connectors }) {
    const { store, executor, environment, confinement, skills } = manifest;
    const listed = new Set(connectors.filter(({ state }) => state === "ready").map(({ name }) => name));
    const lacking = manifest.connectors.filter(({ name, state }) => state === "degraded" && listed.has(name));
    return [
      ...findingOf("store", store, "problem"),
      ...findingOf("executor", executor, "problem"),
      // It may be off on purpose, and whatever needs it is reported by itself.
      ...findingOf("environment", environment, "warning"),
      ...findingOf("confinement", confinement, confinement?.enforced ? "problem" : "warning"),
      ...findingOf("skills", skills, "warning"),
      ...lacking.flatMap((connector) => findingOf(connector.name, connector, "warning")),
    ];
  },
};
