import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/project.ts";
import { createRuntime, type RuntimeOptions } from "./create-runtime.ts";

/** What `fs` answers to a read and to a write of each path, and the files in which it finds the word "secret". */
async function reach(options: RuntimeOptions, paths: string[]) {
  const runtime = await createRuntime({ home: scratchFolder(), preflight: false, ...options });
  onTestFinished(() => runtime.close());
  const code = `const found = (await fs.grep({ pattern: "secret" })).matches.map(({ path }) => path);
    const codeOf = (call) => call.then(() => "done", (error) => error.code);
    const answers = [];
    for (const path of input) answers.push(await codeOf(fs.read({ path })), await codeOf(fs.write({ path, content: "" })));
    return { found, answers: [...new Set(answers)] }`;
  return (await runtime.run(code, { input: paths, approveAll: true })).result;
}

test.each([
  [".", [".config/pawl/secrets/key", ".local/state/pawl/logins/shop", "xc/pawl/accepted/a", "xs/pawl/pawl.db"]],
  [".config/pawl", ["pawl.json", "secrets/key", "backups/claude.json", "accepted/a"]],
  [".local/state/pawl", ["pawl.db", "pawl.db-wal", "logins/shop", "token", "tokens/ci.json"]],
])("with the root at ~/%s, fs stays out of the user's own Pawl files", async (place, paths) => {
  const home = scratchFolder();
  vi.stubEnv("HOME", home).stubEnv("XDG_CONFIG_HOME", join(home, "xc")).stubEnv("XDG_STATE_HOME", join(home, "xs"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = join(home, place);
  for (const path of [...paths, "notes"]) writeFile(join(root, path), "secret");
  expect(await reach({ workspace: { root } }, paths)).toEqual({ found: ["notes"], answers: ["protected_path"] });
});

test("fs cannot replace the ripgrep that its searches run", async () => {
  const root = scratchFolder();
  const ripgrep = writeFile(join(root, "node_modules/rg"), "");
  const runtime = await createRuntime({ home: scratchFolder(), workspace: { root, programs: { ripgrep } } });
  onTestFinished(() => runtime.close());
  const code = 'return fs.write({ path: "node_modules/rg", content: "x" }).catch((error) => error.code)';
  expect((await runtime.run(code, { approveAll: true })).result).toBe("protected_path");
});
