import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { runBuiltCommand, runCommandsInProcess } from "./support/in-process.ts";
import { createShop, orders } from "./support/shop.ts";

runCommandsInProcess();

const parseLines = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("another process follows a run as it goes, and a cursor takes up where it left off", async () => {
  const { run, start, pawl, write } = createShop();
  const id = await run(`${orders("a")} await shop.report({ gated: true }); console.log("bye")`);
  const follower = start("show", id, "--follow", "--json");
  await follower.sees('"paused"');
  const approver = start("approve", id);
  await follower.sees("first line");
  write("gate", "");
  const { status, stdout } = await follower.ended;
  const events = parseLines(stdout);
  expect(status).toBe(0);
  expect(events.map((event) => event.status ?? event.type).join(" ")).toBe(
    "running paused running call_started call_settled call_started chunk chunk call_settled log completed",
  );
  expect(await approver.ended).toMatchObject({ status: 0, stderr: expect.stringContaining("> Prices exclude tax.") });

  const rest = await pawl("show", id, "--follow", "--json", "--cursor", String(events[6].cursor));
  expect(parseLines(rest.stdout)).toEqual(events.slice(7));
  expect((await pawl("show", id, "--follow")).stdout).toContain("#2 stdout | second \\x1b[2J line\n");
  expect((await pawl("show", id)).stdout).toMatch(/Artifacts.*logo.*Context from tools\n {2}> Prices/s);
});

test("--until-pause stops at a pause and says what waits", async () => {
  const { run, pawl } = createShop();
  expect(await pawl("show", await run(orders("a")), "--follow", "--until-pause")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/paused\n$/),
    stderr: expect.stringContaining("To approve"),
  });
});

test("ending a follower leaves the execution as it is", async () => {
  const { run, start, json } = createShop();
  const id = await run(orders("a"));
  const follower = start("show", id, "--follow");
  await follower.sees("To approve");
  follower.process.kill("SIGINT");
  await follower.ended;
  expect((await json("show", id)).value.status).toBe("paused");
});

test("the command makes spans through an SDK that NODE_OPTIONS registers", async () => {
  runBuiltCommand();
  const { pawl, write, env } = createShop();
  const sdk = pathToFileURL(createRequire(import.meta.url).resolve("@opentelemetry/sdk-trace-node"));
  write(
    "tracing.mjs",
    `import sdk from "${sdk}";
    new sdk.NodeTracerProvider({ spanProcessors: [new sdk.SimpleSpanProcessor(new sdk.ConsoleSpanExporter())] }).register();`,
  );
  env.NODE_OPTIONS = "--import ./tracing.mjs";
  const { status, stderr } = await pawl("run", "--yes", "-e", orders("a"));
  expect(status).toBe(0);
  expect(stderr).toMatch(/execute_tool shop\.order.*pawl execution/s);
});

test("an export has one record a line, with artifacts written out", async () => {
  const { run, pawl, json } = createShop();
  const id = await run('await shop.catalogue({ rows: 20000 }); return "a\\nb\\x9b"');
  const { stdout } = await pawl("export", id);
  const records = parseLines(stdout);
  expect(stdout).not.toContain("\u009b");
  expect(records.map(({ cursor }) => cursor)).toEqual(records.map((_record, index) => index + 1));
  expect(records.find(({ type }) => type === "settled").value.rows).toHaveLength(20000);
  expect(records.some(({ value }) => value === "a\nb\u009b")).toBe(true);
  expect((await json("export", id)).value).toEqual(records);
});
