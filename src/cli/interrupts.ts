import { once } from "node:events";
import { EXIT } from "./context.ts";
import type { Output } from "./output.ts";

/** npm passes on a Ctrl-C that the terminal has sent to its child as well, so one press arrives twice. */
const NPM_ECHO_MS = 200;
const CANCELLING = "Cancelling. Press Ctrl-C again to exit without waiting for calls in flight.";
const DRAINING = "Draining. Press Ctrl-C again to exit without waiting for runs.";

/** Aborts at the first Ctrl-C or SIGTERM. The second ends the process at once. */
export function signalOnInterrupt(output: Output, notice: string = CANCELLING): AbortSignal {
  const controller = new AbortController();
  let echoUntil = 0;
  function interrupt(): void {
    if (controller.signal.aborted) {
      if (performance.now() >= echoUntil) process.exit(EXIT.interrupted);
      return;
    }
    if (process.env.npm_command) echoUntil = performance.now() + NPM_ECHO_MS;
    output.note(`\n${notice}`);
    controller.abort();
  }
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}

/** For a command that another program starts, and ends with a signal. */
export function signalOnTermination(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(name, () => controller.abort());
  return controller.signal;
}

/** For a server: resolves at the first Ctrl-C or SIGTERM, which may come before anything waits for it. */
export async function whenToldToDrain(output: Output): Promise<void> {
  await once(signalOnInterrupt(output, DRAINING), "abort");
}
