import { expect, test } from "vitest";
import type { CreateEnvironment } from "../../environment/subject.suite.ts";
import { shellOf } from "./subject.suite.ts";

export function jobsSuite(create: CreateEnvironment): void {
  test("a job has its session's folder and exports, takes input, and gives each part of its output once", async () => {
    const { shell, run, folder } = await shellOf(create);
    await run("mkdir sub; cd sub; export A=1; unset HOME");
    const job = await shell.start('echo "$PWD $A$HOME."; read line; echo "got $line" >&2; exit 3');
    expect(await job.wait({ until: ".\n" })).toMatchObject({ status: "running", stdout: `${folder}/sub 1.\n` });
    expect(await job.wait({ timeoutMs: 1 })).toMatchObject({ status: "running", stdout: "" });
    await job.write("x\n");
    expect(await job.wait()).toMatchObject({ status: "failed", exitCode: 3, stdout: "", stderr: "got x\n" });
    await expect(job.write("y")).rejects.toMatchObject({ code: "stdin_closed" });
  });

  test("a job gets a terminal if it asks", async () => {
    const { shell } = await shellOf(create);
    const job = await shell.start("test -t 0 && read line && echo got $line", { tty: true });
    await job.write("x\n");
    expect(await job.wait()).toMatchObject({ status: "completed", stdout: expect.stringContaining("got x") });
  });

  test("a monitor writes its file, ends at its timeout, and subscribers hear of both ends", async () => {
    const { shell, get, folder } = await shellOf(create);
    const heard: unknown[] = [];
    shell.subscribe(({ description, status }) => heard.push([description, status]));
    const monitor = await shell.start("echo a; echo b >&2; exit 2", { description: "log", outputFile: "o u t" });
    expect(await monitor.wait()).toMatchObject({ exitCode: 2, stdout: "a\nb\n", outputFile: `${folder}/o u t` });
    expect(await get("o u t")).toBe("a\nb\n");
    await (await shell.start("sleep 99", { description: "slow", timeoutMs: 50 })).wait();
    expect(heard.join(" ")).toBe("log,running log,failed slow,running slow,timed_out");
    const nowhere = await shell.start("echo ran", { outputFile: "missing/out" });
    expect(await nowhere.wait()).toMatchObject({ status: "failed", stdout: "" });
  });

  test("a job survives a reset, and stop ends it although it ignores signals", async () => {
    const { shell, run } = await shellOf(create);
    await run("mkfifo held");
    const job = await shell.start("trap '' INT TERM; sleep 99 >held & wait");
    // Its read of the FIFO ends only when the job's child has gone.
    let reader!: ReturnType<typeof run>;
    await new Promise((opened) => {
      reader = run("{ echo open; cat; } <held", { session: "reader", onOutput: opened });
    });
    await shell.reset();
    expect(shell.jobs()).toMatchObject([{ status: "running" }]);
    await job.stop();
    expect(shell.jobs()).toMatchObject([{ status: "stopped" }]);
    expect((await reader).exitCode).toBe(0);
  });
}
