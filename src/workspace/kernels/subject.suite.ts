import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { PAWL } from "../../../test/support/project.ts";
import { viewOf } from "../../environment/confined.ts";
import type { Environment } from "../../environment/environment.ts";
import { createLocalEnvironment } from "../../environment/local/environment.ts";
import { createRemoteEnvironment } from "../../environment/remote/environment.ts";
import { PawlError } from "../../errors.ts";
import type { Kernel, KernelOptions } from "./kernel.ts";

export type Place = (root: string) => Environment;

/** Has only what the protocol's core promises: of the signals, SIGINT alone. */
export function withoutExtensions(environment: Environment): Environment {
  const refuse = () => Promise.reject(new PawlError("unsupported", "The peer cannot do that."));
  const features = { closeStdin: false, resize: false, signals: false, rename: false };
  return viewOf(environment, {
    info: async () => ({ ...(await environment.info()), programs: {}, features }),
    async spawn(options) {
      const child = await environment.spawn(options);
      const signal = (name: NodeJS.Signals) => (name === "SIGINT" ? child.signal(name) : refuse());
      return { ...child, closeStdin: refuse, resize: refuse, signal };
    },
  });
}

export const local: Place = () => createLocalEnvironment();

export const remote: Place = () =>
  createRemoteEnvironment({ command: process.execPath, args: [PAWL, "exec-server", "--listen", "stdio"] });

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export function projectWith(files: Record<string, string> = {}): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pawl-kernel ")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

export function openKernel(
  Kind: new (options: KernelOptions) => Kernel,
  place: Place,
  { files, interpreter }: { files?: Record<string, string>; interpreter?: string } = {},
) {
  const cwd = projectWith(files);
  const environment = place(cwd);
  const kernel = new Kind({ environment, cwd, interpreter });
  onTestFinished(async () => {
    await kernel.close();
    await environment.close();
  });
  /** The cell's value, or else its error. */
  const value = async (code: string) => {
    const { result, error } = await kernel.eval(code);
    return error ?? result;
  };
  /** Interrupts the cell once it has printed. */
  const interrupted = (code: string) => {
    const stop = new AbortController();
    return kernel.eval(code, { signal: stop.signal, onOutput: () => stop.abort() });
  };
  return { kernel, cwd, environment, value, interrupted };
}
