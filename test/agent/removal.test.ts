import { expect, test, vi } from "vitest";
import { createAgent } from "../../src/agent/agent.ts";
import { PawlError } from "../../src/errors.ts";
import { toolCall } from "../servers/model-api.ts";
import { rig } from "./rig.ts";

async function withSubagent() {
  const made = await rig([toolCall("agent", { description: "look", prompt: "Look" }), "Seen", "Done", "Hello"]);
  const put = vi.spyOn(made.store, "putDocument");
  const conversation = await made.agent.create();
  await conversation.send("Delegate");
  const namespaces = [...new Set(put.mock.calls.map(([name]) => name))].filter((name) => /^conversation/.test(name));
  expect(namespaces).toHaveLength(3);
  const left = async () => (await Promise.all(namespaces.map((name) => made.store.listDocuments(name)))).flat();
  return { ...made, conversation, left };
}

test("a conversation is removed with its subagents, but not while it is open, nor by another principal", async () => {
  const { agent, conversation, left, runtime, store, models } = await withSubagent();
  const { id } = conversation;
  await expect(agent.remove(id)).rejects.toMatchObject({ code: "conversation_busy" });
  await conversation.close();
  const other = createAgent({ runtime, store, models, principal: "other" });
  await expect(other.remove(id)).rejects.toMatchObject({ code: "not_found" });
  await expect(agent.remove("")).rejects.toMatchObject({ code: "not_found" });
  expect(await agent.remove(id.slice(0, 6))).toBe(id);
  expect(await left()).toEqual([]);
});

test("a removal that is cut short leaves nothing to open, and pruning finishes it", async () => {
  const { agent, conversation, left, store } = await withSubagent();
  await conversation.close();
  const remove = store.removeDocument.bind(store);
  vi.spyOn(store, "removeDocument")
    .mockImplementationOnce(remove)
    .mockRejectedValueOnce(new PawlError("store_busy", "The store is busy."));
  await expect(agent.remove(conversation.id)).rejects.toMatchObject({ code: "store_busy" });
  expect(await agent.list()).toEqual([]);
  await expect(agent.open(conversation.id)).rejects.toMatchObject({ code: "not_found" });
  expect(await agent.prune()).toEqual([conversation.id]);
  expect(await left()).toEqual([]);
});

test("pruning takes only what is old and not open", async () => {
  const { agent, conversation } = await withSubagent();
  expect(await agent.prune({ keepDays: 0 })).toEqual([]);
  await conversation.close();
  await expect(agent.prune({ keepDays: -1 })).rejects.toMatchObject({ code: "invalid_argument" });
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31 * 86_400_000);
  const rounds = [await agent.prune({ keepDays: 32 }), await agent.prune()];
  later.mockRestore();
  expect(rounds).toEqual([[], [conversation.id]]);
});

test("the runtime's pruning takes old conversations too, whoever's they are", async () => {
  const { conversation, left, runtime, store, models } = await withSubagent();
  const other = createAgent({ runtime, store, models, principal: "other" });
  const theirs = await other.create();
  await theirs.send("Hello");
  await other.close();
  const pruned = async (options: object) => (await runtime.prune(options)).conversations;
  expect(await pruned({})).toEqual([]);
  expect(await pruned({ keepDays: 0, dryRun: true })).toEqual([theirs.id]);
  expect(await pruned({ keepDays: 0 })).toEqual([theirs.id]);
  await conversation.close();
  expect(await pruned({ keepDays: 0 })).toEqual([conversation.id]);
  expect(await left()).toEqual([]);
});
