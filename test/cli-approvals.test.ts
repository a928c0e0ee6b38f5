import { expect, test } from "vitest";
import { runCommandsInProcess } from "./support/in-process.ts";
import { createShop, orders } from "./support/shop.ts";

runCommandsInProcess();

const PROMPT = "[l]ater: ";
const NO_GUNS = { policy: { deny: [{ tool: "shop.order", when: { item: "gun" } }] } };

test("edited arguments are checked, then sent, and show keeps both", async () => {
  const { run, pawl, ledger } = createShop(NO_GUNS);
  const id = await run(orders("a"));
  for (const [args, fault] of [
    ["{item}", "not valid JSON"],
    ["{}", "Wrong arguments"],
    ['{"item":"gun"}', "denied"],
  ]) {
    expect(await pawl("approve", id, "--args", args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(fault),
    });
  }
  expect((await pawl("approve", id, "--args", '{"item":"b"}')).status).toBe(0);
  expect(ledger()).toEqual(["order b"]);
  expect((await pawl("show", id)).stdout).toMatch(
    /shop\.order \{ item: 'b' \}\n +approve by .+ at 2.+\n +edited; the program gave \{ item: 'a' \}/,
  );
});

test("--for-run covers later calls of that tool, in that execution alone", async () => {
  const { run, pawl, json } = createShop();
  const id = await run(`${orders("a", "b")} await shop.mail({ to: "x" })`);
  expect((await pawl("approve", id, "--for-run", "--always")).status).toBe(2);
  expect((await json("approve", id, "--for-run")).value.pending).toMatchObject([{ tool: "shop.mail" }]);
  expect((await pawl("show", id)).stdout).toMatch(/approve for this run by .*covered by the approval of call 1/s);
  expect((await pawl("run", "-e", orders("c"))).status).toBe(3);
});

test("--always holds until its rule is removed", async () => {
  const { run, pawl, json } = createShop();
  await pawl("approve", await run(orders("a")), "--always");
  const [rule] = (await json("rule", "list")).value;
  expect((await pawl("rule", "list")).stdout).toContain(`${rule.id}  shop.order`);
  expect((await pawl("show", await run(orders("b")))).stdout).toContain(`covered by rule ${rule.id}`);
  expect((await pawl("rule", "remove", "shop.order")).status).toBe(0);
  expect((await pawl("rule", "remove", rule.id)).status).toBe(2);
  expect((await pawl("run", "-e", orders("c"))).status).toBe(3);
});

test.each([
  ["r", 0],
  ["a", 1],
])("%s at the prompt spares the later questions", async (key, rules) => {
  const { onTerminal, json, ledger } = createShop();
  const terminal = onTerminal("run", "-e", orders("a", "b", "c"));
  await terminal.sees(PROMPT);
  terminal.type(`${key}\n`);
  expect((await terminal.ended).status).toBe(0);
  expect(ledger()).toHaveLength(3);
  expect((await json("rule", "list")).value).toHaveLength(rules);
});

test("an edit at the prompt is asked for again until it is accepted", async () => {
  const { onTerminal, ledger } = createShop(NO_GUNS);
  const terminal = onTerminal("run", "-e", orders("a"));
  const [json, again] = ["goes back): ", PROMPT];
  const typing = [
    [again, "e"],
    [json, ""],
    [again, "e"],
    [json, "b"],
    [json, '{"item":"gun"}'],
    [again, "e"],
    [json, '{"item":"b"}'],
  ];
  for (const [question, line] of typing) {
    await terminal.sees(question);
    terminal.type(`${line}\n`);
  }
  expect(await terminal.ended).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/now: \{"item":"a"\}.*not JSON.*refused:/s),
  });
  expect(ledger()).toEqual(["order b"]);
});
