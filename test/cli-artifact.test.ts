import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startChild } from "./support/child.ts";
import { runCommandsInProcess } from "./support/in-process.ts";
import { PAWL } from "./support/project.ts";
import { createShop, orders } from "./support/shop.ts";

runCommandsInProcess();

const READ = "const { rows } = await shop.catalogue({ rows: 20000 });";

function artifactFiles(folder: string): string[] {
  const root = join(folder, ".pawl/artifacts");
  return readdirSync(root).flatMap((id) => readdirSync(join(root, id)).map((name) => join(root, id, name)));
}

test("large values are listed, and read whole, by pointer and by range", async () => {
  const { run, pawl, json } = createShop();
  const id = await run(`${READ} return "é\\x1b".repeat(1e6)`);
  expect((await json("artifact", "list", id)).value).toMatchObject([{ name: "result" }, { name: "1.result" }]);
  expect((await pawl("artifact", "list", id)).stdout).toMatch(/1\.result +2\.4 MB/);
  expect((await pawl("artifact", id)).stdout === "é\u001b".repeat(1e6)).toBe(true);
  expect((await pawl("artifact", id, "--range", ":3")).stdout).toBe("é\u001bé");
  expect((await pawl("artifact", id, "1.result", "--pointer", "/rows/7/n")).stdout).toBe("7\n");
  expect((await json("artifact", id, "1.result", "--pointer", "/rows", "--range", "19999:")).value).toMatchObject({
    value: [{ n: 19999 }],
    unit: "elements",
    total: 20000,
  });
  const { stdout } = await pawl("show", id);
  expect(stdout).toContain("succeeded (artifact 1.result, 2.4 MB)");
  expect(stdout.length).toBeLessThan(2000);
});

test("bytes that a tool saved reach a file exactly, and a terminal harmlessly", async () => {
  const { run, folder, env, onTerminal } = createShop();
  const id = await run('await shop.report({}); return "\\x1b[2J"');
  await startChild("bash", ["-c", '"$@" > logo', "-", process.execPath, PAWL, "artifact", id, "logo"], {
    cwd: folder,
    env,
  }).ended;
  expect([...readFileSync(join(folder, "logo"))]).toEqual([0, 255, 10, 27]);
  expect((await onTerminal("artifact", id).ended).stdout).toContain("\\x1b[2J");
});

test("large arguments that a person edited are still shown as edited", async () => {
  const { run, pawl } = createShop();
  const id = await run('await shop.order({ item: "x".repeat(2e6) })');
  await pawl("approve", id, "--args", '{"item":"a"}');
  expect((await pawl("show", id)).stdout).toContain("the program gave (artifact 1.originalArgs, 2.0 MB)");
});

test("a wrong name, pointer or range is refused", async () => {
  const { run, pawl } = createShop();
  const id = await run("return [1]");
  for (const args of [
    [id, "nothing"],
    [id, "--pointer", "/5"],
    [id, "--range", "5"],
    [id, "--range", "5:1"],
    ["list"],
  ]) {
    expect(await pawl("artifact", ...args)).toMatchObject({ status: 2, stdout: "" });
  }
});

test.each([
  ["damaged", (file) => writeFileSync(file, "{}"), "does not match its hash"],
  ["missing", (file) => rmSync(file), "is missing"],
])("a %s artifact gives a clear error, and the run goes on once it is restored", async (_kind, harm, fault) => {
  const { run, pawl, json, folder, ledger } = createShop();
  const id = await run(`${READ} ${orders("a")} return rows.length`);
  const [file] = artifactFiles(folder);
  const backup = readFileSync(file);
  harm(file);
  for (const args of [
    ["approve", id],
    ["artifact", id, "1.result"],
    ["export", id],
  ]) {
    const error = { code: "artifact_damaged", message: expect.stringContaining(fault) };
    expect(await json(...args)).toMatchObject({ status: 1, value: { error } });
  }
  expect((await json("show", id)).value.status).toBe("paused");
  expect(ledger()).toEqual([]);
  writeFileSync(file, backup);
  expect(await pawl("approve", id)).toMatchObject({ status: 0, stdout: "20000\n" });
});

test.each([
  ["an artifact", READ, "store_full"],
  ["the journal", "for (let n = 0; n < 4; n++) await shop.catalogue({ rows: 5000 });", "store_"],
])(
  "with no room for %s, the run stops clearly and later resumes without repeating an effect",
  async (_what, reads, code) => {
    const { pawl, json, folder, env, ledger } = createShop();
    // Or the order's outcome might ride with the commit that fails, and be unknown.
    const flushed = "await new Promise((resolve) => setTimeout(resolve, 50));";
    const program = `${orders("a")} ${flushed} ${reads} ${orders("b")} return "done"`;
    const args = [
      "-c",
      'ulimit -f 1000; exec "$@"',
      "-",
      process.execPath,
      PAWL,
      "run",
      "--yes",
      "--json",
      "-e",
      program,
    ];
    const { status, stdout } = await startChild("bash", args, { cwd: folder, env }).ended;
    const [{ id }] = (await json("list")).value;
    expect(status).toBe(1);
    expect(JSON.parse(stdout).error).toMatchObject({
      code: expect.stringContaining(code),
      hint: expect.stringContaining(id),
    });
    expect(ledger()).toEqual(["order a"]);
    if (code === "store_full") expect(artifactFiles(folder)).toEqual([]);
    expect(await pawl("resume", id)).toMatchObject({ status: 0, stdout: "done\n" });
    expect(ledger()).toEqual(["order a", "order b"]);
  },
);
