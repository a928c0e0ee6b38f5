import { expect, test } from "vitest";
import { type CreateEnvironment, eventually, isRunning, subjectOf } from "./subject.suite.ts";

const UNSUPPORTED = { code: "unsupported" };
const numbers = (count: number, end: string) => Array.from({ length: count }, (_, n) => n + 1 + end).join("");

export function processTests(create: CreateEnvironment): void {
  test("runs a command in its folder, and keeps its outputs and its exit code apart", async () => {
    const { run, folder } = await subjectOf(create);
    expect(await run("pwd; printf e >&2; exit 3")).toEqual({ code: 3, stdout: `${folder}\n`, stderr: "e" });
    expect((await run("kill -TERM $$")).code).toBe(143);
  });

  test.each([false, true])("passes arguments as they are, with no shell (terminal: %s)", async (tty) => {
    const { run } = await subjectOf(create);
    const argv = ["printf", "[%s]", "a b", "", "$HOME;*", "查询"];
    expect((await run("", { argv, tty })).stdout).toBe("[a b][][$HOME;*][查询]");
  });

  test("gives bytes that are not text unchanged", async () => {
    const { child, bytes } = await (await subjectOf(create)).start(String.raw`printf '\xff\0\xe2'`);
    await child.closed;
    expect([...bytes()]).toEqual([255, 0, 226]);
  });

  test.each([false, true])("gives all of a large output, in order (terminal: %s)", async (tty) => {
    const { run } = await subjectOf(create);
    expect((await run("seq 100000", { tty })).stdout === numbers(100_000, tty ? "\r\n" : "\n")).toBe(true);
  });

  test("keeps the outputs of many processes apart", async () => {
    const { run } = await subjectOf(create);
    const results = await Promise.all(Array.from({ length: 20 }, (_, n) => run(`printf ${n}; exit ${n}`)));
    expect(results).toEqual(results.map((_, n) => ({ code: n, stdout: String(n), stderr: "" })));
  });

  test("lays variables over those that are inherited", async () => {
    const { run } = await subjectOf(create);
    const seen = async (inherit: "all" | "core" | "none") =>
      (await run("", { argv: ["/usr/bin/env"], env: { GIVEN: "a=b c" }, inherit })).stdout;
    for (const inherit of ["all", "core"] as const) expect(await seen(inherit)).toMatch(/^PATH=/m);
    for (const inherit of ["all", "none"] as const) expect(await seen(inherit)).toMatch(/^GIVEN=a=b c$/m);
    expect(await seen("none")).not.toMatch(/^HOME=/m);
  });

  test("refuses a missing program by its code, and a missing folder too", async () => {
    const { start, folder } = await subjectOf(create);
    await expect(start("", { argv: ["no-such-program"] })).rejects.toMatchObject({ code: "spawn_not_found" });
    await expect(start("true", { cwd: `${folder}/absent` })).rejects.toMatchObject({ name: "PawlError" });
  });

  test("gives a process an empty input unless one is asked for", async () => {
    const { start } = await subjectOf(create);
    const { child, printed } = await start("cat; echo ok; exec sleep 600");
    await printed("ok");
    await expect(child.write("x")).rejects.toMatchObject({ code: "stdin_closed" });
  });

  test("writes input once and in order, however large", async () => {
    const { start } = await subjectOf(create);
    const parts = ["a", "b".repeat(3_000_000), "c", "d"];
    const { child, text } = await start("head -c 3000003 | tr -s b", { stdin: true });
    await Promise.all(parts.map((part) => child.write(part)));
    await child.closed;
    expect(text()).toBe("abcd");
    await expect(child.write("late")).rejects.toMatchObject({ code: "stdin_closed" });
  });

  test("closes a process's input, or says that it cannot", async () => {
    const { start, info } = await subjectOf(create);
    const { child, text } = await start("wc -c", { stdin: true });
    await child.write("abc");
    if (!info.features.closeStdin) return expect(child.closeStdin()).rejects.toMatchObject(UNSUPPORTED);
    await child.closeStdin();
    expect([await child.closed, text().trim()]).toEqual([0, "3"]);
  });

  test("reports the exit while a descendant still holds the output, and the close after it", async () => {
    const { start, put } = await subjectOf(create);
    const { child, text } = await start("(until [ -e go ]; do sleep 0.02; done; echo late) & exit 7");
    expect([await child.exited, text()]).toEqual([7, ""]);
    await put({ go: "" });
    expect([await child.closed, text()]).toEqual([7, "late\n"]);
  });

  test("gives a terminal of 24 by 80 that takes input and controls the process", async () => {
    const { start } = await subjectOf(create);
    const script = 'stty size </dev/tty; read -r line; echo "got $line" >&2; exec sleep 600';
    const { child, printed } = await start(script, { tty: true });
    await printed("24 80");
    await child.write("this\n");
    await printed("got this");
    await child.write("\x03");
    expect(await child.closed).not.toBe(0);
  });

  test("resizes a terminal, or says that it cannot", async () => {
    const { start, info } = await subjectOf(create);
    const { child, printed } = await start("read -r; stty size", { tty: true });
    if (!info.features.resize) return expect(child.resize(30, 100)).rejects.toMatchObject(UNSUPPORTED);
    await child.resize(30, 100);
    await child.write("\n");
    await printed("30 100");
    await (await start("read -r -t 0.2; stty size", { tty: { rows: 10, columns: 50 } })).printed("10 50");
  });

  test("interrupts the whole group, and a process may survive that", async () => {
    const { start } = await subjectOf(create);
    const { child, printed, text } = await start("trap 'echo caught' INT; sh -c 'echo up; exec sleep 600'; echo $?");
    await printed("up");
    await child.signal("SIGINT");
    expect([await child.closed, text()]).toEqual([0, "up\ncaught\n130\n"]);
  });

  test("sends other signals, or says that it cannot", async () => {
    const { start, info } = await subjectOf(create);
    const { child } = await start("", { argv: ["sleep", "600"] });
    if (!info.features.signals) return expect(child.signal("SIGTERM")).rejects.toMatchObject(UNSUPPORTED);
    await child.signal("SIGTERM");
    expect(await child.exited).toBe(143);
  });

  test("kills a process and its children though they ignore signals, and a second kill is harmless", async () => {
    const { start } = await subjectOf(create);
    const { child, printed, text } = await start("trap '' INT TERM HUP; sleep 600 & echo $!; wait");
    await printed("\n");
    await child.kill();
    expect(await child.closed).toBe(137);
    await eventually(() => expect(isRunning(Number(text()))).toBe(false));
    await child.kill();
  });
}
