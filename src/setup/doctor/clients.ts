import { isAbsolute } from "node:path";
import { valueAt } from "../import/edit.ts";
import { machineAt } from "../import/machine.ts";
import { CLIENTS, type Survey, surveyClients } from "../import/survey.ts";
import { isFile } from "../paths.ts";
import { acceptedText, userConfigFile } from "../project.ts";
import type { Check, Finding } from "./check.ts";

function findingsOf({ client, pawl, guard, servers }: Survey): Finding[] {
  const apply = `pawl import ${client.id} --apply`;
  const direct = servers.filter(({ entry }) => !entry.disabled).map(({ name }) => name);
  const findings: Finding[] = [];
  if (pawl.length > 0) findings.push({ level: "ok", message: `${client.title} uses Pawl.` });
  if (direct.length > 0) {
    findings.push({
      level: "ok",
      message: `${client.title} starts these itself: ${direct.join(", ")}. "${apply}" moves them.`,
    });
  }
  for (const { raw, name, table } of pawl) {
    const words = [valueAt(raw, "command"), valueAt(raw, "args")].flat().filter((word) => typeof word === "string");
    const gone = words.slice(0, 2).find((word) => isAbsolute(word) && !word.includes("${") && !isFile(word));
    if (gone === undefined) continue;
    const fix = `Remove "${name}" from ${table.file}, then run "${apply}".`;
    findings.push({
      level: "problem",
      message: `${client.title} starts Pawl with ${gone}, which does not exist.`,
      fix,
    });
  }
  if (pawl.length > 0 && (guard.length > 0 || client.shellAdvice)) {
    findings.push({
      level: "warning",
      message: `The model in ${client.title} has a shell, and may type "pawl approve" in it.`,
      fix: [guard.length > 0 && `"${apply}" adds a rule against that.`, client.shellAdvice].filter(Boolean).join(" "),
    });
  }
  return findings;
}

export const clientsCheck: Check = {
  name: "clients",
  async run({ folder, environment, script, project: { file }, named, commandLine }) {
    const { surveys, unreadable } = surveyClients(CLIENTS, machineAt(folder, environment), script);
    const findings: Finding[] = [
      ...surveys.flatMap(findingsOf),
      ...unreadable.map(
        ({ client, message, hint }): Finding => ({ level: "warning", message: `${client}: ${message}`, fix: hint }),
      ),
    ];
    if (named || file === undefined || file === userConfigFile(environment)) return findings;
    if ((await acceptedText(file, environment)) !== undefined) return findings;

    // Only a client that leaves Pawl to find the config misses it.
    const missed = surveys.some(
      ({ pawl }) => pawl.length > 0 && !pawl.some(({ raw }) => JSON.stringify(raw).includes("--config")),
    );
    const message = `"pawl mcp" leaves out ${file}: you have not accepted it as it is now.`;
    return [
      { level: missed ? "problem" : "warning", message, fix: `Review and accept it:\n${commandLine("trust")}` },
      ...findings,
    ];
  },
};
