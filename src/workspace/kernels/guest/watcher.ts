// On Node, this thread reads the requests. It can therefore stop a loop wherever the main thread is stuck in one.
import { Socket } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import { CONTROL, readRequests } from "./requests.ts";

/** How long the main thread has to end a cell by itself. */
const PATIENCE_MS = 100;
/** Holds the id of the last cell that the main thread began to answer. */
const answered: Int32Array = workerData;
let isStopping = false;

async function stopScript(id: number): Promise<void> {
  const { Session } = await import("node:inspector");
  if (isStopping || Atomics.load(answered, 0) >= id) return;
  isStopping = true;
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.terminateExecution", () => {
    session.disconnect();
    isStopping = false;
    parentPort?.postMessage({ type: "interrupt", id });
  });
}

readRequests(new Socket({ fd: CONTROL, writable: false }), (request) => {
  parentPort?.postMessage(request);
  // A Node that was built with no inspector leaves the host to kill the kernel.
  if (request.type === "interrupt") setTimeout(() => stopScript(request.id).catch(() => {}), PATIENCE_MS);
});
