import { expect, test } from "vitest";
import { seeThrough } from "../../src/agent/see-through.ts";
import { toolCall } from "../servers/model-api.ts";
import { person, rig } from "./rig.ts";

test("after /logout nothing is sent to a model until /login, and the prompt is kept", async () => {
  const { agent, api } = await rig(["Hello", "Back"]);
  const conversation = await agent.create();
  await conversation.send("Hi");
  await conversation.send("/logout");
  expect(conversation.status.lifecycle).toBe("logged_out");
  for (const prompt of ["Anyone there", "/compact"]) {
    expect((await conversation.send(prompt)).detail).toContain("/login");
    expect([conversation.status.lifecycle, api.requests.length]).toEqual(["logged_out", 1]);
  }
  await conversation.send("/login");
  expect(conversation.status).toMatchObject({ lifecycle: "idle", detail: null });
  expect((await conversation.send("Again")).text).toBe("Back");
  expect(api.requests[1]?.raw).toContain("Anyone there");
});

test("a model that answers each report with more background work meets the limit of answers", async () => {
  let answers = 0;
  const dispatch = toolCall("agent", { description: "more", prompt: "More", background: true });
  let release = () => {};
  const { agent } = await rig(
    async ({ tools }) => {
      if (tools.includes("agent")) return ++answers % 2 === 1 && answers < 12 ? dispatch : "Waiting";
      if (answers % 2 === 1) await new Promise<void>((resolve) => (release = resolve));
      return "Reported";
    },
    { settings: { maxTurns: 4 } },
  );
  const conversation = await agent.create({
    onUpdate: (update) => update.type === "status" && update.event.type === "turn_ended" && release(),
  });
  expect((await seeThrough(conversation, await conversation.send("Go"))).reason).toBe("max_turns");
  expect(answers).toBe(4);
});

test("a call that is picked up tells of its execution, even if its tool is out of reach by then", async () => {
  const script = [toolCall("bank__pay", { to: "rent" }), "Paid"];
  const { agent, api, paid, runtime } = await rig(script, { settings: { tools: "native" } });
  const conversation = await agent.create();
  const { executionId = "" } = await conversation.send("Pay");
  await runtime.approve(executionId);
  await conversation.setMode("read-only");
  await conversation.resume();
  expect(api.requests[1]?.last).toContain("receipt 1");
  expect(paid).toEqual(["rent"]);
});

test.each(["cancel_run", "wait_run"])("in read-only, %s does not end someone else's execution", async (tool) => {
  const { agent, api, runtime } = await rig([], { settings: { mode: "read-only" } });
  const { id } = await runtime.run('await bank.pay({ to: "rent" })');
  api.push(toolCall(tool, { id }), "Done");
  await (await agent.create(person({ type: "defer" }).face)).send("Go");
  expect((await runtime.show(id)).status).toBe("paused");
});
