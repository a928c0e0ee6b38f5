import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../test/support/project.ts";
import { createRuntime } from "../setup/create-runtime.ts";
import { createGateway, type GatewayOptions } from "./gateway.ts";

/** A gateway in this process, with a client whose user never answers. */
async function open(options: Partial<GatewayOptions>) {
  const tools = { bank: { pay: { run: () => "paid" }, audit: { readOnly: true, run: () => "secret" } } };
  const runtime = await createRuntime({ home: scratchFolder(), tools, preflight: false });
  const gateway = createGateway(runtime, { version: "1", ...options });
  const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
  const asked: string[] = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    asked.push(params.message);
    return new Promise(() => {});
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await gateway.server("legacy").connect(far);
  await client.connect(near);
  onTestFinished(async () => {
    gateway.close();
    await client.close();
    await runtime.close();
  });
  const run = (code: string) => client.callTool({ name: "run_code", arguments: { code, description: "A test" } });
  return { runtime, run, asked };
}

test("a question that times out leaves the run paused", async () => {
  const { runtime, run, asked } = await open({ questionMs: 20 });
  await run("await bank.pay({});");
  expect(asked).toHaveLength(1);
  expect(await runtime.list()).toMatchObject([{ status: "paused" }]);
});

test("a caller who may not decide is asked nothing, and runs as its principal within its scope", async () => {
  const { runtime, run, asked } = await open({ mayDecide: false, principal: "agent", scope: ["bank.pay"] });
  await run("await bank.pay({});");
  expect(asked).toEqual([]);
  expect(await runtime.list()).toMatchObject([{ status: "paused", principal: "agent" }]);
  expect(await run("return await bank.audit({});")).toMatchObject({ isError: true });
});
