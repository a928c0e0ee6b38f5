import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { installPeers } from "../../bench/peers.mjs";
import { ANYONE, callContext, closing, connectorSuite, rejection } from "../../src/catalog/connector.suite.ts";
import { createIncurConnector } from "../../src/connectors/mcp/incur/connector.ts";
import { createRuntime } from "../../src/index.ts";

const HERE = join(import.meta.dirname, "incur");
const NODE = join(HERE, "node_modules/node/bin/node");

beforeAll(() => installPeers(HERE));

function program(env: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pawl-incur-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, "log");
  writeFileSync(log, "");
  const options = { command: NODE, args: ["main.mjs"], cwd: HERE, env: { SHOP_LOG: log, ...env }, trust: true };
  return { folder, options, notes: () => readFileSync(log, "utf8").split("\n").filter(Boolean) };
}

async function inProcess() {
  const { createShop } = await import(join(HERE, "shop.mjs"));
  const notes: string[] = [];
  return { options: { cli: createShop({ note: (line: string) => notes.push(line) }) }, notes: () => notes };
}

describe.each([
  ["a child process", async () => program()],
  ["a child process with direct discovery", async () => program({ SHOP_DISCOVERY: "direct" })],
  ["an object in process", inProcess],
])("%s", (title, create) => {
  const open = async () => closing(createIncurConnector("shop", (await create()).options));

  connectorSuite(title, async () => {
    const { options, notes } = await create();
    return {
      connector: createIncurConnector("shop", options),
      echo: (text) => ["echo", { text }],
      fail: ["refuse", {}],
      hang: ["hang", {}],
      hangs: () => notes().length,
    };
  });

  test("lists every command that is not hidden, nested ones too, with schemas, claims and examples", async () => {
    const { tools, instructions } = await (await open()).list(ANYONE);
    const byName = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
    expect(tools).toHaveLength(33);
    expect(byName.hidden).toBeUndefined();
    expect(instructions).toBe("Amounts are in cents.");
    expect(byName.echo).toMatchObject({ readOnly: true, output: { type: "string" } });
    expect(byName.order_refund_create).toMatchObject({
      description: "Refund an order",
      input: { properties: { order: { description: "The order's id" }, cents: { default: 100 } }, required: ["order"] },
      output: { properties: { cents: { type: "number" } } },
      examples: [{ order: "o1", cents: 250 }],
      destructive: true,
      idempotent: true,
    });
  });

  test("passes values as they are, though they look like flags, shell or JSON", async () => {
    const shop = await open();
    for (const text of ["--help", "--format=yaml", "-h", "$(echo a); `echo b` | c", '{"a":1}', "12", "", "a\n\nb\0"]) {
      expect(await shop.call("echo", { text }, callContext())).toBe(text);
    }
    const refund = await shop.call("order_refund_create", { order: "--version", meta: { by: "me" } }, callContext());
    expect(refund).toEqual({ order: "--version", cents: 100, by: "me" });
    expect(await shop.call("count", undefined, callContext())).toEqual([1, 2]);
    expect(await shop.call("shelf24", {}, callContext())).toBe(24);
    await expect(shop.call("refuse", {}, callContext())).rejects.toThrow("The shop is closed");
  });
});

test("a child killed in the middle of a write is an unknown outcome, and the next call starts another", async () => {
  const { options, notes } = program();
  const shop = closing(createIncurConnector("shop", options));
  const error = await rejection(shop.call("die", {}, callContext()));
  expect(error).toMatchObject({
    outcome: "unknown",
    message: expect.stringContaining('Program "shop" gave no answer to die'),
  });
  expect(await shop.call("echo", { text: "back" }, callContext())).toBe("back");
  expect(notes()).toEqual(["die"]);
});

test("a command that ran, but whose result its own server withheld, is no definite failure", async () => {
  const shop = closing(createIncurConnector("shop", program({ SHOP_DISCOVERY: "direct" }).options));
  expect(await rejection(shop.call("misfit", {}, callContext()))).toMatchObject({ outcome: "unknown" });
});

test("a child gets its caller's credentials and none of Pawl's tokens, and need not exit by itself", async () => {
  vi.stubEnv("PAWL_TOKEN", "for-pawl-alone");
  onTestFinished(() => void vi.unstubAllEnvs());
  const shop = closing(createIncurConnector("shop", program({ SHOP_LINGERS: "1" }).options));
  const context = callContext({ principal: "p", credentials: { env: { SHOP_KEY: "k1" } } });
  expect(await shop.call("env", {}, context)).toEqual({ key: "k1" });
});

test.each([
  ["is missing", { command: join(HERE, "absent") }, "was not found"],
  ["is no incur program", { command: NODE, args: ["-e", "", "--"] }, "could not start"],
])("a program that %s is a definite failure that says so", async (_, options, cause) => {
  const error = await rejection(closing(createIncurConnector("shop", options)).call("echo", {}, callContext()));
  const said = { message: expect.stringContaining(cause), hint: expect.stringContaining('"commands"') };
  expect(error).toMatchObject({ code: "connector_down", outcome: "failed", ...said });
});

test("a run reads unasked, refuses a misspelt argument, waits for approval and pauses on a killed write", async () => {
  const { folder, options, notes } = program();
  const runtime = await createRuntime({ home: folder, commands: { shop: options } });
  onTestFinished(() => runtime.close());
  const misspelt = await runtime.run('return shop.echo(JSON.parse(\'{ "text": "a", "dry": true }\'))');
  expect(misspelt.error?.message).toContain("dry");
  const { id, pending } = await runtime.run(`
    await shop.order_refund_create({ order: await shop.echo({ text: "o7" }) });
    await shop.die();`);
  expect(pending).toMatchObject([{ kind: "approval", tool: "shop.order_refund_create", args: { order: "o7" } }]);
  await runtime.approve(id);
  expect(await runtime.approve(id)).toMatchObject({ pending: [{ kind: "unknown", tool: "shop.die" }] });
  expect(notes()).toEqual(["refund o7", "die"]);
});
