// An agent in a process of its own, for tests to kill. It carries on the folder's conversation, or starts one.
import { createAgent } from "../../src/agent/agent.ts";
import type { Interface } from "../../src/agent/contract.ts";
import { createModels } from "../../src/agent/models/models.ts";
import { createRuntime } from "../../src/setup/create-runtime.ts";
import { openSqliteStore } from "../../src/stores/sqlite/store.ts";

const store = await openSqliteStore("agent.db");
const runtime = await createRuntime({ store, tools: { bank: "./tools.mjs" } });
const models = createModels({ model: "anthropic/claude-sonnet-4-5" });
const agent = createAgent({ runtime, store, models, settings: { mode: "allow-all" } });
const asked: string[] = [];
const face: Interface = {
  async ask({ action }) {
    asked.push(action.kind);
    return { type: "resolve", resolution: { result: "found in the ledger" } };
  },
};

const [stored] = await agent.list();
const conversation = await (stored ? agent.open(stored.id, face) : agent.create(face));
const { lifecycle } = conversation.status;
let result = await (stored ? conversation.resume() : conversation.send("Pay everyone"));
while (await conversation.waitForBackground()) result = await conversation.resume();
console.log(JSON.stringify({ ...result, lifecycle, asked, executions: (await runtime.list()).length }));
await agent.close();
await runtime.close();
await store.close();
