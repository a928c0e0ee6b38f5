// `pawl FOLDER` or `peer`, in a process of its own. Sent a number, it starts that many runs, and answers once all of
// them wait inside a tool. Sent "release", it lets them end, and answers with their results.
import { openPawl, openPeer } from "./sandboxes.mjs";

const [contender, folder] = process.argv.slice(2);
const waiting = [];
const runs = [];
let held = () => {};

const hold = () => new Promise((resolve) => held(waiting.push(resolve)));
const tools = { hold: { readOnly: true, run: hold } };
if (contender === "peer") (await import("run")).setMaxWorkers(1000);
const sandbox = await (contender === "peer" ? openPeer(tools) : openPawl({ folder, defer() {} }, tools));

process.on("message", async (message) => {
  if (message === "release") {
    for (const resolve of waiting.splice(0)) resolve(1);
    process.send(await Promise.all(runs.splice(0)));
  }
  if (typeof message !== "number") return;
  // One at a time: a hundred of the peer's threads that start together starve a small machine.
  while (runs.length < message) {
    await new Promise((resolve) => {
      held = resolve;
      runs.push(sandbox("return await t.hold();"));
    });
  }
  process.send("held");
});
console.log("ready");
