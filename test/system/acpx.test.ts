import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { installPeers } from "../../bench/peers.mjs";
import { agentProject, TRANSFER } from "../support/agent.ts";
import { startChild } from "../support/child.ts";
import { PAWL } from "../support/project.ts";

const HERE = join(import.meta.dirname, "acpx");
const NODE = join(HERE, "node_modules/node/bin/node");
const ACPX = join(HERE, "node_modules/acpx/dist/cli.js");

beforeAll(() => installPeers(HERE));

async function turn(permissions: string, lastWords: string) {
  const project = await agentProject([TRANSFER, lastWords]);
  await project.pawl("trust");
  const agent = [process.execPath, PAWL, "acp"].map((word) => JSON.stringify(word)).join(" ");
  const args = [ACPX, "--agent", agent, permissions, "--format", "json", "exec", "Send five"];
  const child = startChild(NODE, args, { cwd: project.folder, env: project.env });
  child.process.stdin.end();
  const { status, stdout } = await child.ended;
  const messages = stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  return {
    project,
    status,
    choices: messages.flatMap(({ result }) => result?.outcome?.optionId ?? []),
    stopReasons: messages.flatMap(({ result }) => result?.stopReason ?? []),
    said: messages
      .filter(({ params }) => params?.update?.sessionUpdate === "agent_message_chunk")
      .map(({ params }) => params.update.content.text)
      .join(""),
  };
}

test("acpx completes a turn with a permission granted", async () => {
  const { project, ...seen } = await turn("--approve-all", "Sent.");
  expect(seen).toEqual({ status: 0, choices: ["once"], stopReasons: ["end_turn"], said: "Sent." });
  expect(project.ledger()).toEqual(["transfer 5"]);
});

test("acpx completes a turn with a permission refused", async () => {
  const { project, ...seen } = await turn("--deny-all", "Not sent.");
  // 5 is how acpx reports a turn in which it refused every request.
  expect(seen).toEqual({ status: 5, choices: ["reject"], stopReasons: ["end_turn"], said: "Not sent." });
  expect(project.ledger()).toEqual([]);
  expect((await project.json("list")).value).toMatchObject([{ status: "rejected" }]);
  expect(project.api.requests[1]?.last).toMatch(/reject/i);
});
