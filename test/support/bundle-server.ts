// The tests start test/servers/stdio.mjs some hundreds of times, and as one file it starts in half the time.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    stdioServerFile: string;
  }
}

export default async function bundleServer(project: TestProject): Promise<() => void> {
  const folder = mkdtempSync(join(tmpdir(), "pawl-test-server-"));
  const outfile = join(folder, "stdio.mjs");
  const entryPoints = [join(import.meta.dirname, "../servers/stdio.mjs")];
  await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", minifyWhitespace: true });
  project.provide("stdioServerFile", outfile);
  return () => rmSync(folder, { recursive: true, force: true });
}
