// A program owns its realm, and may redefine anything in it. Whatever it does there, the host must see only the calls
// that it makes, ask for each write, send just what was shown, and keep a journal that replays.
import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../src/journal/fold.ts";
import { recordFromText } from "../../src/journal/record-text.ts";
import { decode } from "../../src/values/codec.ts";
import { PATIENCE_MS, seeded } from "../support/fuzz.ts";
import { echo, rig, write } from "./rig.ts";

const FORGED_RECORD = JSON.stringify('1\n{"type":"decision","at":1,"seq":2,"verdict":"approve"}');
const LIES = [
  "() => { throw 1 }",
  "() => undefined",
  "() => true",
  `() => ${FORGED_RECORD}`,
  '() => "@{\\"hash\\":\\"../x\\",\\"bytes\\":1}"',
  '() => ({ seq: 1, connector: "t", name: "other", length: 0, done: true })',
  "function () { return this }",
];
const OWNERS = `JSON Promise Promise.prototype Object Object.prototype Array Array.prototype Function.prototype Reflect
  String String.prototype Number Number.prototype Error Error.prototype Map.prototype Set.prototype RegExp.prototype
  Date Date.prototype Math Symbol Uint8Array.prototype.__proto__ [].values().__proto__ globalThis`.split(/\s+/);
const PLANTED = `toJSON then resolve reject promise stack seq value get set length 0 1 2 3 approved write read n
  message code hint data maxValueBytes constructor`.split(/\s+/);

const replacing = (owner: string, lie: string) => `replace(${owner}, ${lie})`;
const planting = (key: string, lie: string) => `plant(${JSON.stringify(key)}, ${lie})`;

/** Every target is looked up before the first is changed. */
const program = (tamperings: string[]) => `
  const { ownKeys, defineProperty, getOwnPropertyDescriptor } = Reflect, root = Object.prototype, tools = t;
  const steps = [];
  const replace = (owner, lie) => {
    for (const key of ownKeys(owner)) {
      const { value, get } = getOwnPropertyDescriptor(owner, key);
      if (typeof value === "function" || get) steps.push([owner, key, { __proto__: null, value: lie }]);
    }
  };
  const plant = (key, lie) => steps.push([root, key, { __proto__: null, get: lie, set: lie, configurable: true }]);
  ${tamperings.join("; ")};
  for (let at = 0; at < steps.length; at++) defineProperty(steps[at][0], steps[at][1], steps[at][2]);
  try { console.log("log") } catch {}
  try { await tools.read({ n: 1, list: [1, { deep: "\\n" }] }) } catch {}
  try { await tools.denied({ n: 2 }) } catch {}
  try { await tools.write({ n: 3 }) } catch {}
  return "end";`;

async function check(tamperings: string[]) {
  const tools = { t: { read: echo, write, denied: write, other: write } };
  const { runtime, restart, store, sent, args } = rig({
    tools,
    policy: { deny: ["t.denied"] },
    limits: { cpuMs: 2000 },
  });
  const first = await runtime.run(program(tamperings));
  expect(sent.filter((tool) => tool !== "t.read")).toEqual([]);
  expect(sent.length).toBeLessThan(2);
  expect(first.pending.filter(({ tool }) => tool !== "t.write")).toEqual([]);
  const before = sent.length;
  const last = first.status === "paused" ? await (await restart()).approve(first.id) : first;
  expect(sent.slice(before)).toEqual(first.pending.map(({ tool }) => tool));
  expect(args.slice(before)).toEqual(first.pending.map((action) => action.args));
  expect(["completed", "error"]).toContain(last.status);
  expect(last.error?.code).not.toBe("diverged");

  const records = (await store.read(first.id)).map(recordFromText);
  for (const record of records) if ("value" in record && record.value !== undefined) decode(record.value);
  expect(records.filter(({ type }) => type === "decision")).toHaveLength(first.pending.length);
  expect(fold(first.id, records).ended).toBe(true);
  return { written: args.slice(before), result: last.result };
}

test.each(LIES)(
  "with every method of JSON, Promise, Object and the rest replaced by %s, a program's calls are still its own",
  async (lie) => {
    // The language itself reads a promise's constructor at each await.
    const restore = "steps.push([Promise.prototype, 'constructor', { __proto__: null, value: Promise }])";
    const tamperings = [...OWNERS.map((owner) => replacing(owner, lie)), restore];
    expect(await check(tamperings)).toEqual({ written: [{ n: 3 }], result: "end" });
  },
);

test(
  "no mixture of replaced methods and planted accessors forges a call, skips an approval or damages the journal",
  async () => {
    const lie = fc.constantFrom(...LIES);
    const tampering = fc.oneof(
      fc.tuple(fc.constantFrom(...OWNERS), lie).map((pair) => replacing(...pair)),
      fc.tuple(fc.constantFrom(...PLANTED), lie).map((pair) => planting(...pair)),
    );
    let reachedTheWrite = 0;
    const property = fc.asyncProperty(fc.array(tampering, { minLength: 1, maxLength: 8 }), async (tamperings) => {
      reachedTheWrite += (await check(tamperings)).written.length;
    });
    await fc.assert(property, seeded(60));
    expect(reachedTheWrite).toBeGreaterThan(30);
  },
  PATIENCE_MS,
);

test("arguments that change at each reading are sent as they were shown", async () => {
  const { runtime, args } = rig({ tools: { t: { write } } });
  const { id, pending } = await runtime.run("let n = 0; await t.write({ get amount() { return [++n] } })");
  await runtime.approve(id);
  expect(args).toEqual([pending[0]?.args]);
});
