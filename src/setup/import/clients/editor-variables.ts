import { basename } from "node:path";
import { escapeReferences } from "../../variables.ts";
import type { Level } from "../client.ts";
import { type Rewrite, reference, rewriting, Untranslatable, variable, WORKSPACE } from "../fields.ts";
import type { Machine } from "../machine.ts";

/** The variables of VS Code, which Cursor shares. */
export function editorVariables(machine: Machine, level: Level, input?: (id: string) => string): Rewrite {
  return rewriting(/\$\{(?:(\w+):(?!-))?([^{}]+)\}/g, (kind, name = "") => {
    if (kind === "env") return variable(name);
    if (kind === "input" && input) return input(name);
    if (kind !== undefined) throw new Untranslatable(`only the editor knows the value of its "${kind}:" variable`);
    if (name === "userHome") return reference(name);
    if (name === "workspaceFolder" || name === "workspaceRoot" || name === "cwd") return WORKSPACE;
    if (name === "pathSeparator" || name === "/") return machine.platform === "win32" ? "\\" : "/";
    if (name !== "workspaceFolderBasename") return undefined;
    if (level === "project" && machine.project) return escapeReferences(basename(machine.project));
    throw new Untranslatable("only the editor knows the name of the folder that is open");
  });
}
