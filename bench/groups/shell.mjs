// A command in a persistent session, against a new bash for each; and a flood of output.
import { execFile, execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { measure } from "../measure.mjs";

const FLOOD = "yes | head -c 1000000000; echo END";
const MAX_MB = 100;
const PROBE = fileURLToPath(new URL("../shell-flood.mjs", import.meta.url));

/** @type {import("../main.mjs").Group} */
export default async function shellGroup({ folder, defer }) {
  const { createLocalEnvironment } = await import("../../dist/environment.js");
  const { Shell } = await import("../../dist/workspace.js");
  const environment = createLocalEnvironment();
  const shell = new Shell({ environment, root: folder });
  defer(() => shell.close().then(() => environment.close()));

  async function compare(name, command, times, rounds) {
    const repeat = (once) => async () => {
      let text = "";
      for (let n = 0; n < times; n++) text += (await once()).stdout;
      return text;
    };
    const expected = "hi\n".repeat(times);
    const { pawl, bare } = await measure(
      {
        pawl: { run: repeat(() => shell.execute(command)), expected },
        bare: { run: repeat(() => promisify(execFile)("bash", ["--norc", "-c", command])), expected },
      },
      { rounds, warmUp: 3 },
    );
    return { name, ms: pawl, against: "bash -c", againstMs: bare, target: 1 };
  }

  // In a process of its own, so that the peak is this command's.
  const flood = JSON.parse(execFileSync(process.execPath, [PROBE, folder, FLOOD], { encoding: "utf8" }));
  const verdict = flood.addedMb < MAX_MB ? "met" : "missed";
  return [
    await compare("echo hi", "echo hi", 1, 101),
    await compare("/bin/echo hi", "/bin/echo hi", 1, 101),
    await compare("echo hi, 200 times in a row", "echo hi", 200, 5),
    {
      name: `1 GB of output; adds ${Math.round(flood.addedMb)} MB of ${MAX_MB}, ${verdict}`,
      ms: flood.ms,
      against: "bash -c, output dropped",
      againstMs: flood.bareMs,
    },
  ];
}
