import { generateText, jsonSchema, stepCountIs, streamText, tool } from "ai";
import { expect, test } from "vitest";
import { z } from "zod";
import { gate } from "../../test/engine/rig.ts";
import { open, scripted, writing } from "../../test/support/scripted-agent.ts";

const turn = { prompt: "go", stopWhen: stepCountIs(5) };
const none = z.object({});

test("wrapped tools run unasked, on parsed input, with the SDK's call id, messages and context", async () => {
  const seen: unknown[] = [];
  const double = tool({
    description: "Doubles a number",
    inputSchema: z.object({ n: z.number().default(4) }),
    execute: ({ n }, { toolCallId, messages, experimental_context }) => {
      seen.push([toolCallId, messages, experimental_context]);
      return n * 2;
    },
  });
  const { tools } = await open({ double });
  const model = writing("return await tools.double({ n: await tools.double() })");
  expect((await generateText({ ...turn, model, tools, experimental_context: { user: 7 } })).text).toBe("16");
  expect(seen).toEqual([1, 2].map((n) => [`call1:code:${n}`, [{ role: "user", content: "go" }], { user: 7 }]));
  expect(tools.run_code.description).toMatch(/declare const tools.*Doubles a number/s);
});

test("conversations with the same call id each keep their own context", async () => {
  const who = tool({ inputSchema: none, execute: (_, options) => options.experimental_context });
  const { tools } = await open({ who });
  const model = writing("return [await tools.who(), await tools.who()]");
  const ask = (prompt: string) => generateText({ ...turn, prompt, model, tools, experimental_context: prompt });
  expect((await Promise.all([ask("a"), ask("b")])).map(({ text }) => text)).toEqual(['["a","a"]', '["b","b"]']);
});

test("a repeated SDK call gives the first one's result, and repeats no effect", async () => {
  let paid = 0;
  const { tools } = await open({ pay: tool({ inputSchema: none, execute: () => ++paid }) });
  const ask = async () => (await generateText({ ...turn, model: writing("return await tools.pay()"), tools })).text;
  expect([...(await Promise.all([ask(), ask()])), await ask(), paid]).toEqual(["1", "1", "1", 1]);
});

test("a model repairs a failed program, whose new calls get the context", async () => {
  let paid = 0;
  const pay = tool({ inputSchema: none, execute: () => ++paid });
  const who = tool({ inputSchema: none, execute: (_, options) => options.experimental_context });
  const model = scripted((heard) => {
    const repair = /repair: "(\w+)"/.exec(heard ?? "")?.[1];
    const code = `await tools.pay(); return await tools.${repair ? "who" : "how"}();`;
    return heard === undefined || repair ? ["run_code", { code, description: "test", repair }] : undefined;
  });
  const { text } = await generateText({ ...turn, model, ...(await toolsOf({ pay, who })), experimental_context: 3 });
  expect([text, paid]).toEqual(["3", 1]);
});

const toolsOf = async (set: Parameters<typeof open>[0]) => ({ tools: (await open(set)).tools });

test.each([
  ["zod", z.object({ n: z.number() })],
  ["JSON Schema", jsonSchema({ type: "object", properties: { n: { type: "number" } } })],
])("arguments that do not fit a %s schema never reach the tool", async (_kind, inputSchema) => {
  const take = tool({ inputSchema: inputSchema as z.ZodType, execute: () => "reached" });
  const { text } = await generateText({
    ...turn,
    model: writing('await tools.take({ n: "1" })'),
    ...(await toolsOf({ take })),
  });
  expect(text).toMatch(/Wrong arguments for tools.take: args.n\b/);
});

test("the SDK's abort signal reaches the tool and cancels the run", async () => {
  const stop = new AbortController();
  const hang = tool({
    inputSchema: none,
    execute: (_, { abortSignal }) =>
      new Promise((resolve) => {
        abortSignal?.addEventListener("abort", () => resolve("heard it"));
        stop.abort();
      }),
  });
  const { tools, runtime } = await open({ hang });
  await generateText({ prompt: "go", model: writing("await tools.hang()"), tools, abortSignal: stop.signal }).catch(
    () => {},
  );
  const [run] = await runtime.list();
  expect(await runtime.show(run?.id ?? "")).toMatchObject({ status: "cancelled", calls: [{ result: "heard it" }] });
});

test("inner calls stream as preliminary results while they run, and the model gets none of them", async () => {
  const slow = gate();
  const fetchRows = tool({
    inputSchema: z.object({ table: z.string() }),
    async *execute() {
      yield "halfway";
      await slow.run();
      yield "rows";
    },
  });
  const model = writing('return await tools.fetchRows({ table: "orders" })');
  const result = streamText({ ...turn, model, ...(await toolsOf({ fetchRows })) });
  const states: unknown[] = [];
  for await (const part of result.fullStream) {
    if (part.type !== "tool-result" || part.dynamic) continue;
    const [call] = part.output.calls;
    if (call?.progress === "halfway") slow.open();
    states.push({ preliminary: part.preliminary ?? false, ...call });
  }
  const call = { callId: "call1:code:1", tool: "tools.fetchRows", args: { table: "orders" } };
  expect(states).toContainEqual({ ...call, preliminary: true, state: "running", progress: "halfway" });
  expect(states.at(-1)).toMatchObject({ ...call, preliminary: false, state: "succeeded" });
  expect(await result.text).toBe('"rows"');
});

test("an image reaches the model as an image", async () => {
  const draw = tool({ inputSchema: none, execute: () => Buffer.from("89504e470d0a1a0a00", "hex") });
  const { text } = await generateText({
    ...turn,
    model: writing("return await tools.draw()"),
    ...(await toolsOf({ draw })),
  });
  expect(JSON.parse(text).value[1]).toEqual({ type: "image-data", data: "iVBORw0KGgoA", mediaType: "image/png" });
});

test("a tool that cannot be run here is refused by name", async () => {
  await expect(open({ confirm: tool({ inputSchema: none }) })).rejects.toThrow('"confirm" has no execute function');
});
