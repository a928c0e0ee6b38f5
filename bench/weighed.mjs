import { fork } from "node:child_process";
import { once } from "node:events";

const PROBE = new URL("./memory-probe.mjs", import.meta.url).href;

/**
 * Starts a script in a process whose memory can be asked for. It is killed when the group ends.
 * @param {import("./main.mjs").Context} context
 * @param {URL} script
 * @param {string[]} args
 * @param {import("node:child_process").ForkOptions} [options]
 */
export function startWeighed({ defer }, script, args, options) {
  const stdio = ["ignore", "pipe", "inherit", "ipc"];
  const child = fork(script, args, { execArgv: ["--import", PROBE], stdio, ...options });
  const exited = once(child, "exit");
  const died = exited.then(([status, signal]) => {
    throw new Error(`${script} ended with ${signal ?? status}.`);
  });
  died.catch(() => {});
  const next = async (emitter, event) => (await Promise.race([once(emitter, event), died]))[0];
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  defer(kill);
  return {
    kill,
    output: async () => String(await next(child.stdout, "data")),
    /** Sends a message, and gives the answer. */
    ask(message) {
      child.send(message);
      return next(child, "message");
    },
    /** @returns {Promise<import("./memory-probe.mjs").Weight>} */
    weigh() {
      return this.ask("weigh");
    },
  };
}
