import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installPeers } from "../../../bench/peers.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));

/** Installs Codex if need be, and gives the path of its binary. */
export function installCodex() {
  installPeers(here);
  const vendor = join(here, `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0], "bin/codex");
}

/**
 * Makes `home` a home for Codex with no analytics and no update checks, and gives the variables to run it with.
 * @param {string} home
 * @param {string} [settings] More of its config.
 */
export function codexVariables(home, settings = "") {
  const quiet = "analytics.enabled = false\nfeedback.enabled = false\ncheck_for_update_on_startup = false";
  const offline = "features.plugins = false\nfeatures.apps = false";
  writeFileSync(join(home, "config.toml"), `${quiet}\n${offline}\n${settings}`);
  return { PATH: process.env.PATH, HOME: home, CODEX_HOME: home };
}
