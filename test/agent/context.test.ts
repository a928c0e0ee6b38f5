import { expect, test } from "vitest";
import { overflow } from "../servers/model-api.ts";
import { full, MODELS, person, program, rig } from "./rig.ts";

const look = program('return "bulky" + "-result"');

test.each(MODELS)("%s: a full context is compacted in mid-turn, and the turn goes on from the notes", async (model) => {
  const { agent, api } = await rig([{ ...look, usage: { input: 2_000_000 } }, "THE NOTES", "Done"], {
    settings: { model },
  });
  const user = person();
  const conversation = await agent.create(user.face);
  expect(await conversation.send("Look")).toEqual({ reason: "completed", text: "Done" });
  expect(api.requests[1]).toMatchObject({ tools: [], last: expect.stringMatching(/Look.*bulky-result/) });
  expect(api.requests[2]?.last).toContain("THE NOTES");
  expect(api.requests[2]?.raw).not.toContain("bulky");
  expect(user.statuses().map(({ machineTurn }) => machineTurn)).toContain("compacting");
  expect([conversation.status.machineTurn, user.text()]).toEqual([null, "Done"]);
});

test("a provider's refusal for length brings a compaction, and the new prompt stays word for word", async () => {
  const { agent, api } = await rig(["First answer", overflow, "THE NOTES", "Second answer"]);
  const conversation = await agent.create();
  await conversation.send("First prompt");
  expect((await conversation.send("Second prompt")).text).toBe("Second answer");
  expect(api.requests[3]?.raw).toMatch(/THE NOTES.*Second prompt/);
  expect(api.requests[3]?.raw).not.toContain("First answer");
});

test("a prompt that is too long by itself ends its turn, and is not sent again", async () => {
  const { agent, api } = await rig([overflow, "Fine"]);
  const conversation = await agent.create();
  expect((await conversation.send("Enormous")).reason).toBe("prompt_too_long");
  await conversation.send("Small");
  expect(api.requests[1]?.raw).not.toContain("Enormous");
});

test("a context that refills right after each compaction trips the breaker", async () => {
  const { agent, api } = await rig(({ tools }) => (tools.length === 0 ? "Notes" : full(look)));
  expect((await (await agent.create()).send("Look")).reason).toBe("rapid_refill_breaker");
  expect(api.requests.filter(({ tools }) => tools.length === 0)).toHaveLength(3);
});

test("a compaction that fails loses nothing", async () => {
  const { agent, api } = await rig(["Kept answer", { status: 400 }, "Fine"]);
  const conversation = await agent.create();
  await conversation.send("Hi");
  expect((await conversation.send("/compact")).reason).toBe("model_error");
  await conversation.send("More");
  expect(api.requests[2]?.raw).toContain("Kept answer");
});

test("a handoff goes on in a fresh conversation that has the note and the choices, and frees the old one", async () => {
  const { agent, api, runtime } = await rig(["Old answer", "THE NOTE", "New answer"]);
  const user = person();
  const conversation = await agent.create(user.face);
  await conversation.setMode("read-only");
  await conversation.send("Old prompt");
  const old = conversation.id;
  await conversation.send("/handoff write the docs");
  await conversation.send("New prompt");

  expect(api.requests[1]?.raw).toContain("write the docs");
  expect(api.requests[2]?.raw).toMatch(/THE NOTE.*New prompt/);
  expect(api.requests[2]?.raw).not.toContain("Old answer");
  expect(user.statuses().map(({ machineTurn }) => machineTurn)).toContain("handoff");
  expect(await agent.list()).toMatchObject([{ id: conversation.id, title: "write the docs" }, { id: old }]);
  expect((await runtime.session.show(old)).live).toBe(false);
  expect((await agent.open(old)).unfinished).toBe(false);
  await conversation.close();
  expect((await agent.open(conversation.id)).status.mode?.id).toBe("read-only");
});
