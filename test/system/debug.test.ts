import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { confined } from "../../src/environment/confined.ts";
import { Debugger } from "../../src/workspace/debug/debugger.ts";
import {
  environmentFor,
  expectGone,
  PLACES,
  parentOf,
  SCRIPTED_ADAPTERS,
  subject,
  valuesOf,
} from "../../src/workspace/debug/subject.suite.ts";

const PYTHON = `prices = [3, 4, 5]
def add(total, price):
    after = total + price
    return after
total = 0
for price in prices:
    total = add(total, price)
print(total)
raise SystemExit(3)
`;
const JAVASCRIPT = `function add(total, price) {
  const after = total + price;
  return after;
}
console.log(String([3, 4, 5].reduce(add, 0)));
process.exitCode = 3;
`;
const C = `#include <stdio.h>
#include <stdlib.h>
int add(int total, int price) {
  int after = total + price;
  return after;
}
int main(void) {
  int total = 0;
  for (int price = 3; price <= 5; price++) total = add(total, price);
  printf("%s %d %d\\n", getenv("V"), total, getchar());
  return 3;
}
`;
const at = (path: string, line: number, condition?: string) => [{ path, line, condition }];
const python = { adapter: "debugpy", program: "a.py" };
/** Another adapter for C can be tried by hand: PAWL_TEST_C_ADAPTER=gdb. */
const C_ADAPTER = process.env.PAWL_TEST_C_ADAPTER ?? "lldb";

describe.each(PLACES)("%s", (where) => {
  test("debugpy stops on line 1 and on a condition, steps, evaluates, and gives the exit code", async () => {
    const { session, first } = await (await subject(where, { "a.py": PYTHON })).start({
      ...python,
      breakpoints: at("a.py", 1),
    });
    expect(first).toMatchObject({ state: "stopped", location: { path: "a.py", line: 1 } });
    await session.setBreakpoints("a.py", [{ line: 3, condition: "price == 4" }]);
    expect(valuesOf((await session.continue()).locals)).toEqual({ total: "3", price: "4" });
    expect(await session.step()).toMatchObject({ reason: "step", location: { function: "add", line: 4 } });
    expect((await session.evaluate("after * 6")).result).toBe("42");
    await expect(session.evaluate("nope")).rejects.toThrow("NameError");
    const pid = Number((await session.evaluate("__import__('os').getpid()")).result);
    const pids = [pid, parentOf(pid), parentOf(parentOf(pid))];
    expect(await session.continue()).toMatchObject({ state: "exited", exitCode: 3, stdout: "12\n" });
    await expectGone(pids);
  });

  test("a Python script that throws at once gives its exit code and stderr, and cannot read the control channel", async () => {
    const { first } = await (await subject(where, { "a.py": "input()" })).start(python);
    expect(first).toMatchObject({ state: "exited", exitCode: 1, stderr: expect.stringContaining("EOFError") });
  });

  test("terminating a Python program that is stuck in an expression kills it, and gives it no exit code", async () => {
    const { start } = await subject(where, { "a.py": PYTHON });
    const { session } = await start({ ...python, breakpoints: at("a.py", 1) });
    const pid = Number((await session.evaluate("__import__('os').getpid()")).result);
    expect(await session.evaluate("while True: pass", { timeoutMs: 200 })).toMatchObject({ timedOut: true });
    expect(await session.terminate()).not.toHaveProperty("exitCode");
    await expectGone([pid]);
  });

  test("node stops a script on a condition, steps, evaluates, and gives the exit code", async () => {
    const { start } = await subject(where, { "a.mjs": JAVASCRIPT });
    const breakpoints = at("a.mjs", 2, "price === 4");
    const { session, first } = await start({ adapter: "node", program: "a.mjs", breakpoints });
    expect(first).toMatchObject({ reason: "breakpoint", location: { function: "add", path: "a.mjs", line: 2 } });
    expect(valuesOf(first.locals)).toMatchObject({ total: "3", price: "4" });
    expect((await session.step()).location?.line).toBe(3);
    expect((await session.evaluate("after * 6")).result).toBe("42");
    expect(await session.continue()).toMatchObject({ state: "exited", exitCode: 3, stdout: "12\n", stderr: "" });
  });

  test(`${C_ADAPTER} stops a C program on a condition, steps, evaluates, and gives the exit code`, async () => {
    const { root, start } = await subject(where, { "a.c": C });
    execFileSync("cc", ["-g", "a.c", "-o", "a"], { cwd: root });
    const { session, first } = await start({
      adapter: C_ADAPTER,
      program: "a",
      env: { V: "v" },
      breakpoints: at("a.c", 4, "price == 4"),
    });
    expect(first).toMatchObject({ reason: "breakpoint", location: { path: "a.c", line: 4 } });
    expect(first.source).toContain("> 4 |   int after");
    expect(valuesOf(first.locals)).toMatchObject({ total: "3", price: "4" });
    expect((await session.step()).location?.line).toBe(5);
    expect((await session.evaluate("after * 6")).result).toBe("42");
    expect(await session.continue({ timeoutMs: 10_000 })).toMatchObject({
      state: "exited",
      exitCode: 3,
      stdout: expect.stringContaining("v 12 -1"),
    });
  });
});

test("debugpy runs a program through runInTerminal, and stops at an uncaught exception", async () => {
  const { start } = await subject("locally", { "a.py": 'print("hi")\nraise ValueError("bad")' });
  const { session, first } = await start({
    ...python,
    exceptions: "uncaught",
    configuration: { console: "integratedTerminal" },
  });
  expect(first).toMatchObject({ reason: "exception", description: "ValueError: bad", location: { line: 2 } });
  expect(await session.continue()).toMatchObject({ state: "exited", exitCode: 1 });
  expect(session.transcript.output().stdout).toBe("hi\n");
});

test("debugpy attaches to a port, pauses the program, and leaves it running", async () => {
  const code = `import debugpy, time
print(debugpy.listen(("127.0.0.1", 0))[1], flush=True)
done = False
while not done: time.sleep(0.01)`;
  const { root, debug } = await subject("locally", { "a.py": code });
  const child = spawn("/usr/bin/python3", [join(root, "a.py")]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const session = await debug.attach({ adapter: "debugpy", port: Number(String(await once(child.stdout, "data"))) });
  expect(await session.pause()).toMatchObject({ state: "stopped", location: { path: "a.py" } });
  await session.evaluate("done = True");
  await session.terminate();
  expect(await exited).toEqual([0, null]);
});

test("a Python program runs in the project's virtual environment, which need not have debugpy", async () => {
  const { root, start } = await subject("locally", { "a.py": "import sys\nprint(sys.prefix)" });
  execFileSync("/usr/bin/python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: root });
  expect((await start(python)).first).toMatchObject({ exitCode: 0, stdout: `${root}/.venv\n` });
});

test.each([
  ["debugpy", "a.py"],
  ["node", "a.mjs"],
  ["tcp", "a.py"],
])("%s works when confined with no network", async (adapter, program) => {
  const { root } = await subject("locally", { "a.py": PYTHON, "a.mjs": "console.log(1);" });
  const environment = confined(await environmentFor("locally"), { writable: [root, process.cwd()], network: false });
  const debug = new Debugger({ environment, root, adapters: SCRIPTED_ADAPTERS });
  onTestFinished(() => debug.close());
  const session = await debug.launch({ adapter, program, breakpoints: at(program, 1) });
  expect(await session.wait()).toMatchObject({ state: "stopped", location: { line: 1 } });
  expect((await session.continue()).state).toBe("exited");
});
