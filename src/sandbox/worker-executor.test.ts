import { execFile } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "./connection.ts";
import { drive, specOf } from "./drive.suite.ts";
import { executorSuite } from "./executor.suite.ts";
import { startThread } from "./thread-transport.ts";
import { createWorkerExecutor } from "./worker-executor.ts";

executorSuite(() => createWorkerExecutor({ workers: 1 }));

test("a second worker takes new passes while the first is busy", async () => {
  const executor = createWorkerExecutor({ workers: 2 });
  onTestFinished(() => executor.close());
  const busy = await executor.open(specOf("for (;;) {}", { limits: { cpuMs: 600_000 } }));
  const turn = busy.begin().catch((error) => error.code);
  expect((await drive(executor, "return 1")).value).toBe(1);
  await busy.stop();
  expect(await turn).toBe("aborted");
});

test("a pool without workers is refused", () => {
  expect(() => createWorkerExecutor({ workers: 0 })).toThrow("at least 1");
});

test("every message survives JSON", async () => {
  const wire = <T>(message: T): T => JSON.parse(JSON.stringify(message));
  const connection = connect((listener) => {
    const thread = startThread({ ...listener, report: (report) => listener.report(wire(report)) });
    return { ...thread, send: (command) => thread.send(wire(command)) };
  });
  onTestFinished(() => connection.close());
  const source = "console.log(1); await svc.fail().catch(() => {}); return svc.echo(new Set([1n]))";
  expect(await drive(connection, source)).toMatchObject({ value: new Set([1n]), logs: ["1"] });
});

test("a sandbox of another version is refused", async () => {
  const connection = connect((listener) =>
    startThread({
      ...listener,
      report: (report) => listener.report(report.type === "hello" ? { ...report, protocol: 0 } : report),
    }),
  );
  const refusal = { code: "sandbox_lost", message: expect.stringContaining("protocol 0") };
  await expect(connection.open(specOf("1"))).rejects.toMatchObject(refusal);
});

test("a turn keeps the process alive and an idle pass does not, whatever its flags", async () => {
  const folder = `dist/test-${process.pid}`;
  mkdirSync(folder);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const outfile = `${folder}/executor.js`;
  await build({
    entryPoints: ["src/sandbox/worker-executor.ts"],
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
  });
  const spec = specOf("for (let i = 0; i < 1e6; i++); await svc.a()");
  const script = `
    import { createWorkerExecutor } from ${JSON.stringify(pathToFileURL(outfile))};
    const pass = await createWorkerExecutor().open(${JSON.stringify(spec)});
    console.log((await pass.begin()).requests[0].name);`;
  const flags = ["--input-type=module", "--max-old-space-size=300", "-e", script];
  expect((await promisify(execFile)(process.execPath, flags)).stdout).toBe("a\n");
});
