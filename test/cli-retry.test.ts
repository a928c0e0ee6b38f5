import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { printedCommand } from "./support/project.ts";
import { createShop, orders } from "./support/shop.ts";

runCommandsInProcess();

const FAIL = 'throw new Error("no")';

test("the printed retry command, given a corrected file, repeats no effect", async () => {
  const { pawl, paste, json, write, ledger } = createShop();
  const failed = await pawl("run", "--yes", "--input", '"kept"', "-e", `${orders("a", "b")} ${FAIL}`);
  expect(failed.stderr).toContain("covered by all calls of this execution");
  write("../fixed.ts", `${orders("a")} return input`);
  const fixed = await paste(`${printedCommand(failed.stderr, / retry /)} fixed.ts`);
  const [repair, first] = (await json("list")).value;
  expect(fixed).toMatchObject({ status: 0, stdout: "kept\n" });
  expect(fixed.stderr).toContain(`#1 shop.order: applied (reused #1 of ${first.id})`);
  expect(fixed.stderr).toMatch(/Unclaimed.*\n {2}#3 shop\.order \{ item: 'b' \}: applied \(#2 of/);
  expect(ledger()).toEqual(["order a", "order b"]);

  expect((await pawl("show", repair.id)).stdout).toMatch(new RegExp(`retry of: ${first.id}.*not sent.*Unclaimed`, "s"));
  const old = (await pawl("show", first.id)).stdout;
  expect(old).toContain(`retried as: ${repair.id}`);
  expect(old).not.toContain("Next");
  expect((await pawl("rollback", first.id)).status).toBe(2);
  expect((await pawl("rollback", repair.id)).status).toBe(0);
  expect(ledger().slice(2)).toEqual(["cancel id-b", "cancel id-a"]);
});

test("with no program it runs the same one, without reading stdin", async () => {
  const { run, start, ledger } = createShop();
  const id = await run(`${orders("a")} if (!input) ${FAIL}; ${orders("b")}`, "--yes");
  expect((await start("retry", id, "--input", "true", "--yes").ended).status).toBe(0);
  expect(ledger()).toEqual(["order a", "order b"]);
});

test("a call that matches no earlier effect of its tool asks despite --yes, and shows them", async () => {
  const { run, pawl, ledger } = createShop();
  const id = await run(`${orders("a")} ${FAIL}`, "--yes");
  const { status, stderr } = await pawl("retry", id, "--yes", "-e", orders("b"));
  expect(status).toBe(3);
  expect(stderr).toContain(`already done as #1 of ${id}: { item: 'a' }`);
  expect(ledger()).toEqual(["order a"]);
});

test.each([
  ["its own claim", {}, "await shop.build();"],
  ["a hint", { hints: { stale: ["shop.or*"] } }, orders("a")],
])("a tool that is stale by %s asks rather than reuses", async (_way, config, code) => {
  const { run, json } = createShop(config);
  const { value } = await json("retry", await run(`${code} ${FAIL}`, "--yes"), "--yes");
  expect(value.pending).toMatchObject([{ reason: expect.stringContaining("out of date") }]);
});
