import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/project.ts";
import { createLocalConnector } from "../connectors/local/connector.ts";
import { createMemoryStore } from "../stores/memory.ts";
import { createRuntime } from "./create-runtime.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

const bank = { transfer: { run: () => "sent" } };

test("a run paused by one runtime is finished by the next on the same state folder", async () => {
  const options = { home: scratchFolder(), tools: { bank } };
  const first = await createRuntime(options);
  const { id } = await first.run("return bank.transfer()");
  await Promise.all([first.close(), first.close()]);

  const second = await createRuntime(options);
  expect(await second.approve(id)).toMatchObject({ status: "completed", result: "sent" });
  await second.close();
});

test("parts that the caller supplied stay open", async () => {
  const store = createMemoryStore();
  const close = vi.fn(async () => {});
  const runtime = await createRuntime({ store, connectors: [{ ...createLocalConnector("bank", bank), close }] });
  const { id } = await runtime.run("return bank.transfer()", { approveAll: true });
  await runtime.close();
  expect(close).not.toHaveBeenCalled();
  expect(await store.get(id)).toMatchObject({ status: "completed" });
});

test("a config file is read only when it is asked for", async () => {
  const folder = scratchFolder();
  writeFile(join(folder, "pawl.json"), '{ "policy": { "allow": ["bank.*"] } }');
  vi.spyOn(process, "cwd").mockReturnValue(folder);
  vi.stubEnv("PAWL_HOME", "");
  for (const [config, status] of [
    [undefined, "paused"],
    ["pawl.json", "completed"],
  ]) {
    const runtime = await createRuntime({ config, tools: { bank } });
    expect((await runtime.run("await bank.transfer()")).status).toBe(status);
    await runtime.close();
  }
  expect(existsSync(join(folder, ".pawl/pawl.db"))).toBe(true);
});

test.each([
  [{ polcy: {} }, "polcy is not a known key"],
  [{ limits: { cpuMs: Number.NaN } }, "limits.cpuMs must be a whole number"],
  [{ tools: { bank: 7 } }, "tools.bank must be a module's path or an object of tools"],
  [{ store: "state.db" }, "store must be a store"],
  [{ hooks: { beforeCall: true } }, "hooks.beforeCall must be a function"],
  [{ tools: { bank }, connectors: [createLocalConnector("bank", bank)] }, 'Two connectors are named "bank"'],
])("the options %j are refused", async (options, message) => {
  await expect(createRuntime(options)).rejects.toMatchObject({
    code: "invalid_config",
    message: expect.stringContaining(message),
  });
});
