import { expect, test } from "vitest";
import { echo, rig, write } from "../../test/engine/rig.ts";
import { createNativeTools } from "./native-tools.ts";

test("every tool gets a valid name of its own, which leads back to it", async () => {
  const names = ["get-sum", "get.sum", "get_sum", "b__c", "c", "天气", "时间", '"]);', "x".repeat(90), "x".repeat(91)];
  const module = Object.fromEntries(names.map((name) => [name, echo]));
  const { runtime, sent } = rig({ tools: { a: module, a__b: module } });
  const listed = await createNativeTools(runtime, { runTools: false }).list();
  expect(new Set(listed.map(({ name }) => name).filter((name) => /^[\w-]{1,64}$/.test(name))).size).toBe(20);
  expect(listed[0]?.name).toBe("a__get-sum");
  const unlisted = createNativeTools(runtime);
  for (const { name } of listed) await unlisted.call(name, {});
  expect(sent).toEqual(["a", "a__b"].flatMap((connector) => names.map((name) => `${connector}.${name}`)));
});

test("a schema passes through, and one that is no object goes under input", async () => {
  const input = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const t = { take: { ...echo, description: "Takes", input }, shout: { ...echo, input: { type: "string" } } };
  const tools = createNativeTools(rig({ tools: { t } }).runtime);
  const [take, shout] = await tools.list();
  expect(take).toEqual({ name: "t__take", description: "Takes", inputSchema: input, readOnly: true });
  expect(shout?.inputSchema).toEqual({
    type: "object",
    properties: { input: { type: "string" } },
    required: ["input"],
  });
  expect((await tools.call("t__shout", { input: "a\nb" })).content).toEqual([{ type: "text", text: "a\nb" }]);
  const wrong = await tools.call("t__take", { n: "1" });
  expect(wrong).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("args.n") }] });
});

test("a call is an execution under the same policy", async () => {
  const { runtime, sent } = rig({ tools: { t: { pay: write, burn: write } }, policy: { deny: ["t.burn"] } });
  const tools = createNativeTools(runtime, { principal: "a" });
  expect((await tools.list()).map(({ name }) => name)).toEqual(["t__pay", "wait_run", "cancel_run", "read_result"]);
  expect((await tools.call("t__burn", {})).isError).toBe(true);
  const { execution } = await tools.call("t__pay", { sum: 5 });
  expect([execution, sent]).toMatchObject([{ status: "paused", principal: "a", description: "t.pay" }, []]);
  await runtime.approve(execution?.id ?? "");
  expect((await tools.call("wait_run", { id: execution?.id })).content).toEqual([{ type: "text", text: '{"sum":5}' }]);
});

test("a tool with no description, or a blank one, is described by its path", async () => {
  const t = { bare: { ...echo, description: undefined }, blank: { ...echo, description: " " } };
  const listed = await createNativeTools(rig({ tools: { t } }).runtime, { runTools: false }).list();
  expect(listed.map(({ description }) => description)).toEqual(["Calls t.bare.", "Calls t.blank."]);
});
