// A whole process, from its start to its exit.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { measure } from "../measure.mjs";

const PAWL = fileURLToPath(new URL("../../dist/pawl.js", import.meta.url));

/** @type {import("../main.mjs").Group} */
export default async ({ folder }) => {
  const config = { mcpServers: { unused: { command: "unused" } }, policy: { deny: ["unused.remove"] } };
  writeFileSync(join(folder, "pawl.json"), JSON.stringify(config));
  // Either variable slows every start of Node, which would flatter the ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined, PAWL_HOME: undefined };
  /** @param {string[]} args */
  const node = (args) => () =>
    execFileSync(process.execPath, args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
  const { pawl, bare } = await measure(
    {
      pawl: { run: node([PAWL, "run", "-e", "return 1"]), expected: "1\n" },
      bare: { run: node(["-e", "0"]), expected: "" },
    },
    { rounds: 21, warmUp: 2 },
  );
  return [
    { name: 'pawl run -e "return 1", with a config', ms: pawl, against: "node -e 0", againstMs: bare, target: 6 },
  ];
};
