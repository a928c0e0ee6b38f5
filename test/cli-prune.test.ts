import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRuntime } from "../src/index.ts";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createProject } from "./support/project.ts";
import { createShop, orders } from "./support/shop.ts";

runCommandsInProcess();

test("prune removes finished runs with their artifacts, and expires paused ones", async () => {
  const { run, pawl, json, folder } = createShop();
  const [old, recent, paused] = [await run('return "x".repeat(2e6)'), await run("return 1"), await run(orders("a"))];
  expect((await pawl("prune")).stdout).toBe("Nothing is due.\n");
  expect((await pawl("prune", "--older-than", "30")).status).toBe(2);
  expect((await pawl("prune", "--older-than", "0s", "--dry-run")).stdout).toContain("Would remove 2 executions");
  expect(readdirSync(join(folder, ".pawl/artifacts"))).toEqual([old]);

  expect((await json("prune", "--keep", "1", "--expire-after", "0")).value).toEqual({
    pruned: [old],
    expired: [paused],
    kept: [],
    conversations: [],
  });
  expect(readdirSync(join(folder, ".pawl/artifacts"))).toEqual([]);
  expect((await json("list")).value).toMatchObject([{ id: paused, status: "expired" }, { id: recent }]);
});

test("the config's retention sets the defaults, and an unknown outcome is kept", async () => {
  const retention = { keepCount: 0, automatic: false };
  const { pawl, json } = createProject({ retention, limits: { callMs: 50, graceMs: 10 } });
  const unknown = (await json("run", "--yes", "-e", "await bank.hang()")).value.id;
  await pawl("cancel", unknown);
  const done = (await json("run", "-e", "return 1")).value.id;
  expect((await pawl("prune")).stdout).toBe(
    `Removed 1 execution:\n  ${done}\nKept 1 execution:\n  ${unknown}: it has an unknown outcome\n`,
  );
});

test("list filters by status, principal and time", async () => {
  const { run, json, folder } = createShop();
  const runtime = await createRuntime({ home: join(folder, ".pawl") });
  const first = await runtime.run("return 1", { principal: "team-a" });
  await runtime.close();
  const second = await run(orders("a"));
  const ids = async (...flags) => (await json("list", ...flags)).value.map(({ id }) => id);
  expect(await ids("--principal", "team-a")).toEqual([first.id]);
  expect(await ids("--status", "paused", "error", "--since", "2d")).toEqual([second]);
  expect(await ids("--until", "2d")).toEqual([]);
  expect(await ids("--since", first.createdAt)).toEqual([second, first.id]);
  expect(await ids("--after", second)).toEqual([first.id]);
  expect((await json("list", "--since", "yesterday")).status).toBe(2);
});
