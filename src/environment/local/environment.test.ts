import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { probeConfinement } from "../confined.ts";
import { environmentSuite } from "../environment.suite.ts";
import { eventually, isRunning, subjectOf } from "../subject.suite.ts";
import { createThrowawayEnvironment } from "../throwaway.ts";
import { createLocalEnvironment } from "./environment.ts";

environmentSuite("this machine", createLocalEnvironment);

const subject = () => subjectOf(createLocalEnvironment);
const pidsIn = (text: string) => text.split(/\s+/).filter(Number).map(Number);

/** In the group; in a session of its own; that and orphaned; that and with no variables. */
const FAMILY = `sleep 600 & a=$!; setsid sleep 600 & b=$!; c=$(setsid sleep 600 >/dev/null & echo $!)
env -i setsid sleep 600 & echo $$ $a $b $c $! up; wait`;

async function startHost(script: string) {
  const { folder, put } = await subject();
  await put({ "package.json": '{ "imports": { "#sweep": "./sweep.cjs" } }' });
  copyFileSync("dist/sweep.cjs", `${folder}/sweep.cjs`);
  const contents = `import { createLocalEnvironment } from "./environment.ts";
    await createLocalEnvironment().spawn({
      argv: ["bash", "-c", process.argv[2]], cwd: "/", onOutput: (_, bytes) => void process.stdout.write(bytes) });`;
  const outfile = `${folder}/host.mjs`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({
    stdin,
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    loader: { ".sh": "text" },
  });
  const host = spawn(process.execPath, [outfile, script], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void host.kill());
  const ended = once(host, "close");
  return { host, ended, pids: pidsIn(String((await once(host.stdout, "data"))[0])) };
}

test("a host killed with -9 leaves no descendant behind", async () => {
  const { host, pids } = await startHost(FAMILY);
  expect(pids.filter(isRunning)).toHaveLength(5);
  host.kill("SIGKILL");
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
});

test("a host that never closes its environment ends by itself, and its daemons with it", async () => {
  const { ended, pids } = await startHost("setsid sleep 600 &>/dev/null & echo $!");
  expect([await ended, pids.length]).toEqual([[0, null], 1]);
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
});

test("a kill reaches descendants that left the session, and spares a neighbour", async () => {
  const { start } = await subject();
  const [doomed, spared] = [await start(FAMILY), await start(FAMILY)];
  await Promise.all([doomed.printed("up"), spared.printed("up")]);
  await doomed.child.kill();
  await eventually(() => expect(pidsIn(doomed.text()).filter(isRunning)).toEqual([]));
  expect(pidsIn(spared.text()).filter(isRunning)).toHaveLength(5);
});

test("a child gets none of Pawl's tokens, under any name", async () => {
  const { run } = await subject();
  for (const name of ["PAWL_TOKEN", "PAWL_AGENT_TOKEN", "PAWL_EXEC_TOKEN", "COPY"]) vi.stubEnv(name, "made-up-secret");
  vi.stubEnv("OTHER", "kept");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stdout } = await run("env");
  expect([stdout.includes("made-up-secret"), stdout.includes("OTHER=kept")]).toEqual([false, true]);
});

test.each([false, true])("a slow listener holds a process back, and loses nothing (terminal: %s)", async (tty) => {
  const { start, run, folder } = await subject();
  let release = () => {};
  const gate = new Promise<void>((resolve) => {
    release = resolve;
  });
  const lengths: number[] = [];
  const onOutput = (_: string, bytes: Uint8Array) => {
    lengths.push(bytes.length);
    return gate;
  };
  const { child } = await start("head -c 5000000 /dev/zero; touch done", { tty, onOutput });
  await eventually(() => expect(lengths).not.toEqual([]));
  await run("head -c 20000000 /dev/zero");
  expect([lengths.length, existsSync(`${folder}/done`)]).toEqual([1, false]);
  release();
  await child.closed;
  expect(lengths.reduce((sum, length) => sum + length)).toBe(5_000_000);
});

test("a listener that never answers does not hold a killed process open", async () => {
  const onOutput = vi.fn(() => new Promise<void>(() => {}));
  const { child } = await (await subject()).start("yes", { onOutput });
  await eventually(() => expect(onOutput).toHaveBeenCalled());
  await child.kill();
  expect(await child.closed).toBe(137);
});

test("a write to a full terminal waits without blocking the host", async () => {
  const { start, put } = await subject();
  const script = "stty raw -echo; echo up; until [ -e go ]; do sleep 0.02; done; head -c 200000 | wc -c";
  const { child, printed } = await start(script, { tty: true });
  await printed("up");
  const written = child.write("x".repeat(200_000));
  await put({ go: "" });
  await written;
  await printed("200000");
});

test("a child does not inherit another's terminal", async () => {
  const { start, run } = await subject();
  await start("sleep 600", { tty: true });
  for (const tty of [false, true]) expect((await run("ls -l /proc/self/fd", { tty })).stdout).not.toContain("ptmx");
});

test("a command that cannot be started is refused with the cause", async () => {
  const { start, put } = await subject();
  await put({ plain: "" });
  await expect(start("", { argv: [] })).rejects.toMatchObject({ code: "invalid_argument" });
  await expect(start("a\0b")).rejects.toThrow("NUL");
  await expect(start("", { argv: ["./plain"] })).rejects.toThrow("EACCES");
  await expect(start("", { argv: ["absent"], tty: true })).rejects.toMatchObject({ code: "spawn_not_found" });
  await expect(start("", { tty: { rows: 0, columns: 1 } })).rejects.toMatchObject({ code: "invalid_argument" });
});

test("a named pipe and a huge file are refused at once", async () => {
  const { fs, folder, run } = await subject();
  await run("mkfifo pipe; truncate -s 300M huge");
  await expect(fs.readFile(`${folder}/pipe`)).rejects.toMatchObject({ code: "io_error" });
  await expect(fs.writeFile(`${folder}/pipe`, Uint8Array.of(1))).rejects.toMatchObject({ code: "io_error" });
  await expect(fs.readFile(`${folder}/huge`)).rejects.toMatchObject({ code: "too_large" });
});

test("discovery reads a manifest that has a byte order mark, and refuses too many roots", async () => {
  const { folder, put } = await subject();
  await put({ ".codex-plugin/plugin.json": '\ufeff{\r\n"mcpServers": "./m.json"}', "m.json": "{}" });
  const root = { id: "r", path: folder };
  const environment = createLocalEnvironment({ roots: [root] });
  expect(await environment.discover()).toMatchObject([{ plugin: { mcpConfig: { contents: "{}" } }, warnings: [] }]);
  await expect(environment.discover(Array(129).fill(root))).rejects.toMatchObject({ code: "too_large" });
});

test("without bubblewrap a confined command is refused, and never run", async () => {
  const programs = { bubblewrap: "/absent/bwrap" };
  const { environment, start, folder } = await subjectOf(() => createLocalEnvironment({ programs }));
  const confinement = { writable: [folder], network: false };
  await expect(start("touch ran", { confinement })).rejects.toMatchObject({ code: "confinement_unavailable" });
  expect(existsSync(`${folder}/ran`)).toBe(false);
  expect(await probeConfinement(environment)).toMatchObject({
    available: false,
    reason: expect.stringContaining("bwrap"),
  });
});

test("a throwaway environment's folder is gone once it closes", async () => {
  const environment = createThrowawayEnvironment();
  expect([(await environment.info()).cwd, existsSync(environment.folder)]).toEqual([environment.folder, true]);
  await environment.close();
  expect(existsSync(environment.folder)).toBe(false);
});
