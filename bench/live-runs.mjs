// `pawl FOLDER` or `peer`, in a process of its own. Sent a number, it starts that many runs, and answers once all of
// them wait inside a tool. Sent "release", it lets them end, and answers with their results.
import { openPawl, openPeer } from "./sandboxes.mjs";

const [contender, folder] = process.argv.slice(2);
const waiting = [];
let runs = [];

const hold = () =>
  new Promise((resolve) => {
    if (waiting.push(resolve) === runs.length) process.send("held");
  });
const tools = { hold: { readOnly: true, run: hold } };
if (contender === "peer") (await import("run")).setMaxWorkers(1000);
const sandbox = await (contender === "peer" ? openPeer(tools) : openPawl({ folder, defer() {} }, tools));

process.on("message", async (message) => {
  if (typeof message === "number") runs = Array.from({ length: message }, () => sandbox("return await t.hold();"));
  if (message !== "release") return;
  for (const resolve of waiting.splice(0)) resolve(1);
  process.send(await Promise.all(runs));
});
console.log("ready");
