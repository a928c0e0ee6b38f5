import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { viewOf } from "./confined.ts";
import type { Environment } from "./environment.ts";
import { createLocalEnvironment, type LocalEnvironmentOptions } from "./local/environment.ts";

export interface ThrowawayEnvironment extends Environment {
  /** Also its `info().cwd`. */
  readonly folder: string;
}

/** For tests: this machine, with an empty folder that `close` removes. It confines nothing. */
export function createThrowawayEnvironment(options?: LocalEnvironmentOptions): ThrowawayEnvironment {
  const local = createLocalEnvironment(options);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pawl-")));
  const view = viewOf(local, {
    info: async () => ({ ...(await local.info()), cwd: folder }),
    async close() {
      await local.close();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  });
  return { ...view, folder };
}
