import type { Home } from "../setup/assemble.ts";
import { loadProject, type Project, type ProjectQuery } from "../setup/project.ts";
import { type CommandLine, commandLineFor } from "./command-line.ts";
import type { Context } from "./context.ts";

/** The project that `--config` names, or else that of the working folder. */
export function projectOf({ configFile }: Context, query: Partial<ProjectQuery> = {}): Promise<Project> {
  return loadProject({ folder: process.cwd(), file: configFile, environment: process.env, ...query });
}

export function homeOf(project: Project, { script }: Context): Home & { commandLine: CommandLine } {
  return { path: project.home, chosen: true, commandLine: commandLineFor(project, script, process.env) };
}

/** What a person types to accept the config that was left out. */
export function trustCommand({ unaccepted, home }: Project, { script }: Context): string {
  return commandLineFor({ file: unaccepted, files: [], home, homeIsBesideFile: true }, script, process.env)("trust");
}
