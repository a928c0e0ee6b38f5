import { dirname, join, resolve } from "node:path";
import { findUpward, isFile, xdgFolder } from "./paths.ts";
import { type Config, EMPTY_CONFIG, layOver } from "./settings.ts";
import { STATE_FOLDER_NAME } from "./state-folder.ts";
import type { Environment } from "./variables.ts";

export const CONFIG_FILE_NAME = "pawl.json";

/** What a command works on. */
export interface Project {
  config: Config;
  /** The uppermost config file: the project's, else the user's. */
  file: string | undefined;
  /** Every config file in force, the user's first. */
  files: string[];
  /** The project's config file, when `onlyAccepted` left it out. */
  unaccepted?: string;
  /** The state folder. */
  home: string;
  /** Whether `file` alone leads to `home`, whatever the environment. */
  homeIsBesideFile: boolean;
}

export interface ProjectQuery {
  folder: string;
  /** The config file that was asked for, in place of the nearest one. */
  file?: string;
  environment: Environment;
  /**
   * For a command that starts in a folder that the person did not choose: a project's config, and the state folder
   * beside it, count only if `file` names the config or the person has accepted it.
   */
  onlyAccepted?: boolean;
}

export function userConfigFile(environment: Environment): string {
  return join(xdgFolder(environment, "CONFIG"), CONFIG_FILE_NAME);
}

/** Finds the config files and the state folder, and lays the project's config over the user's. */
export async function loadProject({ folder, file, environment, onlyAccepted }: ProjectQuery): Promise<Project> {
  const userFile = userConfigFile(environment);
  const found = file === undefined ? findUpward(folder, CONFIG_FILE_NAME) : resolve(folder, file);
  const candidate = found === userFile ? undefined : found;
  const guarded = onlyAccepted && file === undefined ? candidate : undefined;
  const text = guarded === undefined ? undefined : await acceptedText(guarded, environment);
  const unaccepted = text === undefined ? guarded : undefined;
  const projectFile = unaccepted === undefined ? candidate : undefined;
  const files = [(found === userFile || isFile(userFile)) && userFile, projectFile].filter(
    (path) => typeof path === "string",
  );

  let config = EMPTY_CONFIG;
  for (const path of files) {
    const { readConfigFile } = await import("./config-file.ts");
    config = layOver(config, await readConfigFile(path, environment, path === guarded ? text : undefined));
  }

  const beside = projectFile && join(dirname(projectFile), STATE_FOLDER_NAME);
  const home = resolve(folder, environment.PAWL_HOME || beside || xdgFolder(environment, "STATE"));
  return { config, file: files.at(-1), files, unaccepted, home, homeIsBesideFile: home === beside };
}

/** The file's text, if the person has accepted just that. A file that cannot be read is not accepted. */
export async function acceptedText(file: string, environment: Environment): Promise<string | undefined> {
  const [{ readConfigText }, { isAccepted }] = await Promise.all([
    import("./config-file.ts"),
    import("./acceptance.ts"),
  ]);
  try {
    const text = readConfigText(file);
    return isAccepted(file, text, environment) ? text : undefined;
  } catch {
    return undefined;
  }
}
