import { unlessAborted } from "../../waiting/promises.ts";
import type { Environment } from "../environment.ts";
import type { FileSystem } from "../file-system.ts";

/** A filesystem that makes each call through `via`. */
export function forwardFiles(via: <T>(call: (files: FileSystem) => Promise<T>) => Promise<T>): FileSystem {
  return {
    readFile: (...args) => via((files) => files.readFile(...args)),
    writeFile: (...args) => via((files) => files.writeFile(...args)),
    createDirectory: (...args) => via((files) => files.createDirectory(...args)),
    stat: (...args) => via((files) => files.stat(...args)),
    realPath: (...args) => via((files) => files.realPath(...args)),
    readDirectory: (...args) => via((files) => files.readDirectory(...args)),
    walk: (...args) => via((files) => files.walk(...args)),
    remove: (...args) => via((files) => files.remove(...args)),
    copy: (...args) => via((files) => files.copy(...args)),
    rename: (...args) => via((files) => files.rename(...args)),
  };
}

/** The working methods of whichever environment `later` gives, or for `fsNow`, `now`. */
export function forwardWork(
  later: () => Promise<Environment>,
  now: () => Environment,
): Omit<Environment, "isRemote" | "address" | "status" | "subscribe" | "close"> {
  return {
    ready: async () => (await later()).ready(),
    info: async () => (await later()).info(),
    spawn: async (options) => (await later()).spawn(options),
    fs: forwardFiles(async (call) => call((await later()).fs)),
    fsNow: forwardFiles(async (call) => call(now().fsNow)),
    fetch: async (input, init) => (await unlessAborted(later(), init?.signal)).fetch(input, init),
    discover: async (roots) => (await later()).discover(roots),
  };
}
