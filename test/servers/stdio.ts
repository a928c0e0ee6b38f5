import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";

/** Prepares `stdio.mjs`, which lists the settings, for the current test. `configure` holds from the next start on. */
export function stdioServer(settings: object = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pawl-server-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const [file, ledger] = [join(folder, "settings.json"), join(folder, "ledger")];
  const configure = (next: object): void => writeFileSync(file, JSON.stringify({ ...next, ledger }));
  writeFileSync(ledger, "");
  configure(settings);
  return {
    options: { command: process.execPath, args: [inject("stdioServerFile"), file] },
    configure,
    /** How often the server has noted this line: `start`, `call NAME` or `cancelled`. */
    count: (line: string): number =>
      readFileSync(ledger, "utf8")
        .split("\n")
        .filter((entry) => entry === line).length,
  };
}
