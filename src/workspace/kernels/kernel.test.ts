import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { PythonKernel } from "./python.ts";
import { local, openKernel } from "./subject.suite.ts";

const open = (options = {}) => openKernel(PythonKernel, local, options);

test("cells run in order, and one that is cancelled while it waits never runs", async () => {
  const { kernel, value } = open();
  const stop = new AbortController();
  const first = value("seen = [1]");
  const dropped = kernel.eval("seen.append(2)", { signal: stop.signal });
  const last = value("seen + [3]");
  stop.abort();
  await expect(dropped).rejects.toMatchObject({ code: "cancelled" });
  expect(await Promise.all([first, last])).toEqual([null, "[1, 3]"]);
  expect(kernel.isBusy).toBe(false);
});

test("a reset ends the running cell, and a waiting cell that needs its state is not run", async () => {
  const { kernel, value } = open();
  await value("x = 1");
  const running = kernel.eval("import time; print(end='.'); time.sleep(99)", { onOutput: () => void kernel.reset() });
  const needy = kernel.eval("x", { requireState: kernel.stateId });
  await expect(needy).rejects.toMatchObject({ code: "state_lost" });
  expect(await running).toMatchObject({ stateLost: true });
  expect(await value("x")).toMatchObject({ name: "NameError" });
  await kernel.close();
  await expect(kernel.eval("1")).rejects.toMatchObject({ code: "closed" });
});

test("what is printed between cells is background output, not the next cell's", async () => {
  const { kernel, cwd, environment } = open();
  await kernel.eval("import os; os.system('(until [ -e go ]; do sleep .01; done; echo late; touch done) &')");
  writeFileSync(join(cwd, "go"), "");
  await vi.waitUntil(() => existsSync(join(cwd, "done")), 10_000);
  await environment.fs.stat(cwd);
  expect(await kernel.eval("print('next')")).toMatchObject({ stdout: "next\n", background: "late\n" });
});

test("the project's virtual environment is used, by the kernel's children too", async () => {
  const { cwd, value } = open();
  execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd });
  expect(await value("import shutil, sys; sys.prefix, shutil.which('python')")).toBe(
    `('${cwd}/.venv', '${cwd}/.venv/bin/python')`,
  );
});

test("an interpreter that is missing or broken is named, with what it said", async () => {
  const { kernel, cwd } = open({ interpreter: "./old" });
  await expect(kernel.eval("1")).rejects.toMatchObject({
    code: "kernel_unavailable",
    message: expect.stringContaining("./old"),
  });
  writeFileSync(join(cwd, "old"), "#!/bin/sh\necho too old >&2; exit 4");
  chmodSync(join(cwd, "old"), 0o755);
  await expect(kernel.eval("1")).rejects.toThrow(/code 4.*too old/);
});

test("a cell that is too large, or has no usable time limit, is refused", async () => {
  const { kernel } = open();
  await expect(kernel.eval("#".repeat(1_000_001))).rejects.toMatchObject({ code: "too_large" });
  for (const timeoutMs of [0, Number.NaN, 2 ** 31]) {
    await expect(kernel.eval("1", { timeoutMs })).rejects.toMatchObject({ code: "invalid_argument" });
  }
  expect(kernel.stateId).toBeUndefined();
});
