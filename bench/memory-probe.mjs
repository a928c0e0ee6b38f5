// Preloaded into a process that is to be weighed. It answers each message from its parent with a `Weight`.
import { once } from "node:events";
import { Session } from "node:inspector/promises";
import { setTimeout as delay } from "node:timers/promises";

/**
 * @typedef {object} Weight Megabytes, after every thread has collected its garbage.
 * @property {number} heap The main thread's.
 * @property {number} workerHeap All worker threads' together.
 * @property {number} rss
 * @property {number} vms How many WebAssembly instances are alive in the worker threads.
 */

/** Freed pages go back to the system from a background thread. */
const RELEASE_MS = 300;

/** @param {(method: string, params?: object) => Promise<object>} post */
async function weighThread(post) {
  const objectGroup = "weighing";
  const { result } = await post("Runtime.evaluate", { expression: "WebAssembly.Instance.prototype", objectGroup });
  // This collects all garbage before it looks.
  const { objects } = await post("Runtime.queryObjects", { prototypeObjectId: result.objectId, objectGroup });
  // Or the inspector would keep alive all that it found.
  await post("Runtime.releaseObjectGroup", { objectGroup });
  const { usedSize } = await post("Runtime.getHeapUsage");
  return { heap: usedSize / 1e6, instances: Number(/\d+/.exec(objects.description)[0]) };
}

/** @returns {Promise<Weight>} */
async function weigh() {
  const session = new Session();
  session.connect();
  const workers = [];
  session.on("NodeWorker.attachedToWorker", ({ params }) => workers.push(params.sessionId));
  await session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
  const weight = { heap: 0, workerHeap: 0, rss: 0, vms: 0 };
  for (const sessionId of workers) {
    const { heap, instances } = await weighThread(async (method, params) => {
      const answered = once(session, "NodeWorker.receivedMessageFromWorker");
      const message = JSON.stringify({ id: 1, method, params });
      await session.post("NodeWorker.sendMessageToWorker", { sessionId, message });
      return JSON.parse((await answered)[0].params.message).result;
    });
    weight.workerHeap += heap;
    weight.vms += instances;
  }
  weight.heap = (await weighThread((method, params) => session.post(method, params))).heap;
  session.disconnect();
  await delay(RELEASE_MS);
  return { ...weight, rss: process.memoryUsage.rss() / 1e6 };
}

// Worker threads may inherit the preload, and have no parent to answer.
if (process.send) {
  process.on("message", async (message) => message === "weigh" && process.send(await weigh()));
  process.on("disconnect", () => process.exit(1));
}
