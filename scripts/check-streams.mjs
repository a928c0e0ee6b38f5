// `npm run check:streams -- FOLDER` gives `pawl watch --json` each recording of Claude Code in FOLDER, whole and cut
// short, and compares the status with one that was worked out by reading the recording.
import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PAWL = fileURLToPath(new URL("../dist/pawl.js", import.meta.url));
/** What the end of each recording has, unless it says otherwise. */
const AT_END = {
  lifecycle: "idle",
  state: "idle",
  terminalReason: "completed",
  machineTurn: null,
  retry: null,
  subagents: [],
  monitors: [],
  waiting: [],
  skipped: { broken: 0, unknown: 0 },
  model: { requestedId: "claude-opus-5[1m]", resolvedId: "claude-opus-5", authoritative: true },
  rateLimit: { status: "allowed" },
};

/** Under `after`, the status just after the first line that holds each text. */
const RECORDINGS = {
  // A command in the background is a task, but neither a subagent nor a monitor.
  backgrounded_bash_lifecycle: { after: { task_started: { lifecycle: "running", subagents: [], monitors: [] } } },
  // Its last result gives no reason and no error, and its last message is Claude Code's own.
  compact: {
    after: {
      '"compacting"': { machineTurn: "compacting" },
      hook_callback: { waiting: [] },
      compact_result: { machineTurn: null },
    },
  },
  monitor_persistent_stream: {
    end: {
      monitors: [
        {
          toolUseId: /HtkeV$/,
          taskId: "bpwt1thgf",
          description: "forge-monitor-test",
          command: "for i in 1 2 3; do echo monitor-line-$i; sleep 0.3; done",
          persistent: true,
          timeoutMs: 0,
          status: "completed",
          outputFile: /bpwt1thgf\.output$/,
          endedAt: 1784955707950,
        },
      ],
    },
    after: { "Monitor started": { monitors: [{ status: "running", taskId: "bpwt1thgf", endedAt: null }] } },
  },
  multi_turn: { after: { terminal_reason: { lifecycle: "idle", terminalReason: "completed" } } },
  permission_deny: {
    after: {
      can_use_tool: {
        lifecycle: "attention",
        state: "requires_action",
        waiting: [{ tool: "Write", callId: /GSoJj$/ }],
      },
      non_execution_kind: { lifecycle: "running", waiting: [] },
    },
  },
  set_model: {
    end: { model: { requestedId: "claude-sonnet-4-6", shortName: "Sonnet 4.6", authoritative: true } },
    after: { "Set model to": { terminalReason: null } },
  },
  subagent: {
    end: {
      mode: { id: "acceptEdits" },
      subagents: [
        {
          name: "Run echo command",
          dispatchId: /qW82b$/,
          agentType: "general-purpose",
          running: false,
          failed: false,
          backgrounded: false,
          endedAtMs: 1784955845648,
          calls: 1,
          tail: [{ tool: "Bash", title: "Echo test string", status: "completed" }],
          usage: { totalTokens: 65771, toolUses: 1, durationMs: 10950 },
        },
      ],
    },
    after: { eAN8w: { subagents: [{ name: "Run echo command", running: true, tail: [{ status: "pending" }] }] } },
  },
};

/** The parts of `actual` that `expected` names. A text that matches its pattern stands as that pattern. */
function partsOf(actual, expected) {
  if (expected instanceof RegExp) return typeof actual === "string" && expected.test(actual) ? expected : actual;
  if (typeof expected !== "object" || !expected || typeof actual !== "object" || !actual) return actual;
  if (Array.isArray(actual)) return actual.map((each, place) => partsOf(each, expected[place]));
  return Object.fromEntries(Object.keys(expected).map((key) => [key, partsOf(actual[key], expected[key])]));
}

function check(name, lines, expected) {
  const input = lines.join("\n");
  const status = JSON.parse(execFileSync(process.execPath, [PAWL, "watch", "--json", "--no-store"], { input }));
  try {
    deepStrictEqual(partsOf(status, expected), expected);
    console.log(`ok      ${name}`);
  } catch (error) {
    console.log(`FAILED  ${name}\n${error.message}`);
    process.exitCode = 1;
  }
}

const folder = process.argv[2];
const files = Object.keys(RECORDINGS).map((name) => `${name}.jsonl`);
if (!folder || !files.every((file) => existsSync(join(folder, file)))) {
  console.error(`Usage: npm run check:streams -- FOLDER, where FOLDER holds ${files.join(", ")}.`);
  process.exit(2);
}
for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl") && !files.includes(name))) {
  console.log(`FAILED  ${file} has no expected status`);
  process.exitCode = 1;
}
for (const [name, { end, after }] of Object.entries(RECORDINGS)) {
  const lines = readFileSync(join(folder, `${name}.jsonl`), "utf8").split("\n");
  check(name, lines, { ...AT_END, ...end });
  for (const [text, expected] of Object.entries(after)) {
    const place = lines.findIndex((line) => line.includes(text));
    if (place < 0) throw new Error(`No line of ${name} holds ${text}.`);
    check(`${name}, after ${text}`, lines.slice(0, place + 1), expected);
  }
}
