// Pawl and its peers, each as a function from a program to its result. All offer the given tools on the global `t`.
import { openCodemode } from "./codemode.mjs";
import { measure } from "./measure.mjs";

/**
 * @typedef {Record<string, { readOnly?: boolean, run: (args: never) => unknown }>} Tools
 * @typedef {(source: string) => Promise<unknown>} Sandbox
 */

/**
 * @param {import("./main.mjs").Context} context
 * @param {import("../src/index.ts").RuntimeOptions} options
 */
export async function openRuntime({ folder, defer }, options) {
  const { createRuntime } = await import("../dist/index.js");
  const runtime = await createRuntime({ home: folder, ...options });
  defer(() => runtime.close());
  return runtime;
}

/**
 * Pawl as it is by default: its journal is in SQLite on disk, at full durability.
 * @param {import("./main.mjs").Context} context
 * @param {Tools} tools
 * @returns {Promise<Sandbox>}
 */
export async function openPawl(context, tools) {
  const runtime = await openRuntime(context, { tools: { t: tools }, policy: { allow: ["t.*"] } });
  return async (source) => {
    const { status, result, error } = await runtime.run(source);
    if (status !== "completed") throw new Error(`Pawl's execution is ${status}: ${JSON.stringify(error)}`);
    return result;
  };
}

/**
 * `run`, which writes nothing to disk, with its limits raised to fit the programs.
 * @param {Tools} tools
 * @returns {Promise<Sandbox>}
 */
export async function openPeer(tools) {
  const { run } = await import("run");
  const hostFunctions = { t: Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, tool.run])) };
  const limits = {
    timeoutMs: 120_000,
    memoryLimitBytes: 256 * 2 ** 20,
    maxBridgeRequests: 100_000,
    maxInFlightBridgeRequests: 1000,
    maxHostFunctionOutputBytes: 64 * 2 ** 20,
  };
  return async (source) => {
    const { status, value } = await run({ source, hostFunctions, limits });
    if (status !== "completed") throw new Error(`The peer's run is ${status}.`);
    return value;
  };
}

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {string} source
 * @property {unknown} expected
 * @property {number} rounds
 * @property {number} [target] The most that Pawl may take, as a share of the peer's time.
 * @property {number} [goal] What that share should come down to.
 */

/**
 * Two rows for each program: Pawl against `run`, and against codemode, which has rounds of its own because it is slow to
 * come to rest.
 * @param {import("./main.mjs").Context} context
 * @param {Tools} tools
 * @param {Program[]} programs
 * @returns {Promise<import("./report.mjs").Row[]>}
 */
export async function compareWithPeer(context, tools, programs) {
  const [pawl, peer] = [await openPawl(context, tools), await openPeer(tools)];
  const codemode = await openCodemode(context, tools);
  const rows = [];
  for (const { name, source, expected, rounds, target, goal } of programs) {
    const times = await measure(
      { pawl: { run: () => pawl(source), expected }, peer: { run: () => peer(source), expected } },
      // V8 takes about ten runs to optimize the engine, for both.
      { rounds, warmUp: Math.ceil(rounds / 2) },
    );
    rows.push({ name, ms: times.pawl, against: "run", againstMs: times.peer, target, goal });
  }
  for (const { name, source, expected, rounds } of programs) {
    const times = await measure(
      { pawl: { run: () => pawl(source), expected }, peer: { run: () => codemode(source), expected } },
      { rounds: Math.ceil(rounds / 2), warmUp: Math.ceil(rounds / 10) },
    );
    rows.push({ name, ms: times.pawl, against: "codemode", againstMs: times.peer });
  }
  return rows;
}
