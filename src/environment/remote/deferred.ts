import { messageOf, PawlError } from "../../errors.ts";
import { pending } from "../../waiting/promises.ts";
import type { CapabilityRoot } from "../capabilities.ts";
import type { Environment } from "../environment.ts";
import { createRemoteEnvironment, type RemoteAddress, type RemoteOptions } from "./environment.ts";
import { forwardWork } from "./forward.ts";
import { createListeners } from "./listeners.ts";

const MAX_ROOTS = 256;

/** Only the first of `ready`, `fail` and closing the environment counts. */
export interface DeferredEnvironment {
  /** Pending until then, and its calls wait. */
  environment: Environment;
  ready(address: RemoteAddress, roots?: readonly CapabilityRoot[]): void;
  fail(error: unknown): void;
}

/** For a machine that is still being made, and whose address comes later. */
export function createDeferredEnvironment(options: Omit<RemoteOptions, "start" | "roots"> = {}): DeferredEnvironment {
  const arrival = pending<Environment>();
  const { subscribe, tell } = createListeners();
  let remote: Environment | undefined;
  let failure: PawlError | undefined;

  function fail(cause: unknown): void {
    if (remote || failure) return;
    failure = new PawlError("environment_unavailable", `The environment did not start: ${messageOf(cause)}`, { cause });
    arrival.reject(failure);
  }

  function now(): Environment {
    if (remote) return remote;
    throw failure ?? new PawlError("environment_unavailable", "The environment is not ready yet.");
  }

  return {
    environment: {
      isRemote: true,
      get address() {
        return remote?.address ?? "deferred";
      },
      ...forwardWork(() => arrival.promise, now),
      subscribe,
      async status() {
        if (failure) return { state: "disconnected", error: { code: failure.code, message: failure.message } };
        return remote ? remote.status() : { state: "pending" };
      },
      async close() {
        fail("it was closed.");
        await remote?.close();
      },
    },
    ready(address, roots = []) {
      if (remote || failure) return;
      try {
        if (roots.length > MAX_ROOTS) {
          throw new PawlError("invalid_argument", `At most ${MAX_ROOTS} capability roots can be selected.`);
        }
        remote = createRemoteEnvironment(address, { ...options, start: "background", roots });
      } catch (thrown) {
        fail(thrown);
        throw thrown;
      }
      remote.subscribe(tell);
      arrival.resolve(remote);
    },
    fail,
  };
}
