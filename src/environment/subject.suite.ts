import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, vi } from "vitest";
import type { Environment } from "./environment.ts";
import type { SpawnOptions } from "./process.ts";

/** Runs inside each test, so it may use `onTestFinished`. The environment must be on this machine, or on loopback. */
export type CreateEnvironment = () => Environment | Promise<Environment>;

export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** A fresh environment and an empty folder in it, both gone when the test ends. */
export async function subjectOf(create: CreateEnvironment) {
  const environment = await create();
  const { fs } = environment;
  const info = await environment.info();
  const folder = `${await fs.realPath(info.tempFolder)}/pawl-suite-${randomUUID()}`;
  await fs.createDirectory(folder);
  onTestFinished(async () => {
    await environment.fsNow.remove(folder, { recursive: true }).catch(() => {});
    await environment.close();
  });

  async function start(script: string, options: Partial<SpawnOptions> = {}) {
    const chunks = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[], pty: [] as Uint8Array[] };
    const child = await environment.spawn({
      argv: ["bash", "-c", script],
      cwd: folder,
      onOutput: (stream, bytes) => void chunks[stream].push(bytes),
      ...options,
    });
    const bytes = (stream: keyof typeof chunks = options.tty ? "pty" : "stdout") => Buffer.concat(chunks[stream]);
    const text = (stream?: keyof typeof chunks) => bytes(stream).toString();
    return { child, bytes, text, printed: (part: string) => eventually(() => expect(text()).toContain(part)) };
  }

  async function run(script: string, options?: Partial<SpawnOptions>) {
    const { child, text } = await start(script, options);
    return { code: await child.closed, stdout: text(), stderr: text("stderr") };
  }

  async function put(files: Record<string, string | Uint8Array>) {
    for (const [name, data] of Object.entries(files)) {
      const path = `${folder}/${name}`;
      await fs.createDirectory(path.slice(0, path.lastIndexOf("/")));
      await fs.writeFile(path, Buffer.from(data));
    }
  }

  const get = async (name: string) => Buffer.from(await fs.readFile(`${folder}/${name}`)).toString();
  return { environment, fs, info, folder, start, run, put, get };
}

/** A zombie has ended: it only waits to be collected. */
export function isRunning(pid: number): boolean {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0);
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
