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
}

/** Finds the config files and the state folder, and lays the project's config over the user's. */
export async function loadProject({ folder, file, environment }: ProjectQuery): Promise<Project> {
  const userFile = join(xdgFolder(environment, "CONFIG"), CONFIG_FILE_NAME);
  const found = file === undefined ? findUpward(folder, CONFIG_FILE_NAME) : resolve(folder, file);
  const projectFile = found === userFile ? undefined : found;
  const files = [(found === userFile || isFile(userFile)) && userFile, projectFile].filter(
    (path) => typeof path === "string",
  );

  let config = EMPTY_CONFIG;
  for (const path of files) {
    const { readConfigFile } = await import("./config-file.ts");
    config = layOver(config, await readConfigFile(path, environment));
  }

  const beside = projectFile && join(dirname(projectFile), STATE_FOLDER_NAME);
  const home = resolve(folder, environment.PAWL_HOME || beside || xdgFolder(environment, "STATE"));
  return { config, file: files.at(-1), home, homeIsBesideFile: home === beside };
}
