// Runs the real bubblewrap, on files and loopback servers that each test sets up.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type ListenOptions } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { confined, probeConfinement } from "../../src/environment/confined.ts";
import { createLocalEnvironment } from "../../src/environment/local/environment.ts";
import type { Confinement, SpawnOptions } from "../../src/environment/process.ts";
import { eventually, subjectOf } from "../../src/environment/subject.suite.ts";

const REFUSED = { code: "confinement_unavailable" };

async function setUp() {
  const subject = await subjectOf(createLocalEnvironment);
  const { folder } = subject;
  await subject.put({ "app/pawl.json": "config", ".pawl/key": "secret", ".env": "secret" });
  // Not under /tmp, which a confined process does not see at all.
  const outside = mkdtempSync("/var/tmp/pawl-");
  onTestFinished(() => rmSync(outside, { recursive: true }));
  writeFileSync(`${outside}/file`, "outside");
  const confinement: Confinement = {
    writable: [folder],
    readOnly: [`${folder}/app/pawl.json`, `${folder}/absent`],
    hidden: [`${folder}/.pawl`, `${folder}/.env`],
    network: false,
  };
  return {
    ...subject,
    outside,
    confinement,
    inside: (script: string, options?: Partial<SpawnOptions>) => subject.run(script, { confinement, ...options }),
  };
}

async function listen(options: ListenOptions) {
  const server = createServer((socket) => socket.end("reached")).listen(options);
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server;
}

const connectTo = (target: object) => [
  process.execPath,
  "-e",
  `net.connect(${JSON.stringify(target)}).on("error", (error) => console.log(error.code)).pipe(process.stdout)`,
];

function processesNamed(name: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(name);
    } catch {
      return false;
    }
  });
}

test("the probe finds that confinement works", async () => {
  expect(await probeConfinement((await setUp()).environment)).toEqual({ available: true });
});

test("a process writes in the workspace and its own /tmp, and only reads elsewhere", async () => {
  const { inside, outside, folder, get } = await setUp();
  const script = `echo a >made; echo b >${folder}.tmp; cat ${folder}.tmp ${outside}/file; ln -s ${outside} link
    echo c >${outside}/file; echo d >link/new; exit 5`;
  const { code, stdout, stderr } = await inside(script);
  expect([code, stdout, await get("made")]).toEqual([5, "b\noutside", "a\n"]);
  expect(stderr.match(/Read-only file system/g)).toHaveLength(2);
  expect([existsSync(`${folder}.tmp`), readdirSync(outside)]).toEqual([false, ["file"]]);
});

test("a read-only file cannot be changed, replaced, or moved aside with its folder", async () => {
  const { inside, get } = await setUp();
  for (const script of ["echo x >app/pawl.json", "rm app/pawl.json", "mv app old", "ln app/pawl.json app/hard"]) {
    expect((await inside(script)).code, script).not.toBe(0);
  }
  expect((await inside("touch app/other && cat app/pawl.json")).stdout).toBe("config");
  expect(await get("app/pawl.json")).toBe("config");
});

test("hidden files and folders can be neither read nor written", async () => {
  const { inside, get } = await setUp();
  for (const script of ["cat .env", "cat .pawl/key", "echo x >.env", "touch .pawl/new", "mv .pawl old"]) {
    expect(await inside(script), script).toMatchObject({ code: 1, stdout: "" });
  }
  expect([await get(".env"), await get(".pawl/key")]).toEqual(["secret", "secret"]);
});

test("the host's loopback is out of reach unless the network is allowed", async () => {
  const { inside, confinement } = await setUp();
  const { port } = (await listen({ host: "127.0.0.1", port: 0 })).address() as AddressInfo;
  const argv = connectTo({ host: "127.0.0.1", port });
  expect((await inside("", { argv })).stdout).toBe("ECONNREFUSED\n");
  expect((await inside("", { argv, confinement: { ...confinement, network: true } })).stdout).toBe("reached");
});

test.each([false, true])("a Unix socket of the host is out of reach (network: %s)", async (network) => {
  const { inside, run, outside, confinement } = await setUp();
  const path = `${outside}/socket`;
  await listen({ path });
  const argv = connectTo({ path });
  expect((await run("", { argv })).stdout).toBe("reached");
  expect((await inside("", { argv, confinement: { ...confinement, network } })).stdout).toBe("EPERM\n");
});

test("programs still get connected pairs of sockets and a loopback of their own, but no datagram pairs", async () => {
  const script = `import asyncio, socket
asyncio.run(asyncio.sleep(0))
server = socket.create_server(("127.0.0.1", 0))
socket.create_connection(server.getsockname())
print("fine")
socket.socketpair(type=socket.SOCK_DGRAM)`;
  const { stdout, stderr } = await (await setUp()).inside("", { argv: ["python3", "-c", script] });
  expect([stdout, stderr]).toEqual(["fine\n", expect.stringContaining("PermissionError")]);
});

test("a process has no privileges, and sees none of the host's processes or terminals", async () => {
  const { inside, start } = await setUp();
  await start("sleep 600", { tty: true });
  const script = `grep -E 'CapEff|NoNewPrivs' /proc/self/status; echo /proc/[0-9]* /dev/pts/*
    test -w /proc/sys/kernel/hostname || echo sealed; ls -l /proc/$$/fd | grep -c 'ptmx\\|pts'; true </dev/tty || echo none`;
  expect((await inside(script)).stdout).toBe(
    `CapEff:\t${"0".repeat(16)}\nNoNewPrivs:\t1\n/proc/1 /proc/2 /dev/pts/ptmx\nsealed\n0\nnone\n`,
  );
});

test("variables and input reach the command, and the variables do not reach bubblewrap", async () => {
  const { start, confinement } = await setUp();
  const env = { GIVEN: "a b", LD_PRELOAD: "/absent.so" };
  const script = `read -r line; echo "$GIVEN $line"; cat /proc/1/environ /proc/1/cmdline | grep -ac 'absent[.]so'`;
  const { child, text } = await start(script, { confinement, env, stdin: true });
  await child.write("c\n");
  await child.closed;
  expect(text()).toBe("a b c\n0\n");
});

test.each([false, true])("an interrupt reaches the command, which may survive it (terminal: %s)", async (tty) => {
  const { start, confinement } = await setUp();
  const script = "trap 'echo caught' INT; sh -c 'echo up; exec sleep 600'; echo $?";
  const { child, printed, text } = await start(script, { confinement, tty });
  await printed("up");
  await child.signal("SIGINT");
  expect([await child.closed, text().replaceAll("\r", "")]).toEqual([0, "up\ncaught\n130\n"]);
});

test("an interactive shell has job control, Ctrl-C and its terminal's size", async () => {
  const { start, confinement } = await setUp();
  const { child, printed, text } = await start("", { argv: ["bash", "--norc", "-i"], confinement, tty: true });
  await child.resize(30, 100);
  await child.write("sh -c 'stty size; exec sleep 600'\n");
  await printed("30 100");
  await child.write("\x03");
  await printed("^C");
  await child.write("exit 4\n");
  expect(await child.closed).toBe(4);
  expect(text()).not.toContain("no job control");
});

test("a kill ends every descendant", async () => {
  const { start, confinement, folder } = await setUp();
  const { child } = await start(`(env -i setsid bash -c 'exec -a ${folder} sleep 600' &); sleep 600`, { confinement });
  await eventually(() => expect(processesNamed(folder)).toHaveLength(1));
  await child.kill();
  expect(await child.closed).toBe(137);
  await eventually(() => expect(processesNamed(folder)).toEqual([]));
});

test("a confined environment confines every spawn, and no spawn can widen that", async () => {
  const { environment, confinement, outside, folder } = await setUp();
  for (const own of [undefined, { writable: [outside, folder], network: true }]) {
    const argv = ["sh", "-c", `touch here && ! touch ${outside}/new && ! cat .env`];
    const child = await confined(environment, confinement).spawn({
      argv,
      cwd: folder,
      confinement: own,
      onOutput() {},
    });
    expect(await child.closed).toBe(0);
  }
});

test("a profile that cannot be enforced is refused with the reason, and nothing runs", async () => {
  const { inside, run, confinement, folder } = await setUp();
  await run("ln -s app/pawl.json link");
  const faults: [Partial<Confinement>, string][] = [
    [{ writable: [`${folder}/absent`] }, "does not exist"],
    [{ hidden: ["relative"] }, "not an absolute path"],
    [{ readOnly: [`${folder}/link`] }, "could replace"],
    [{ writable: [folder, "/proc"] }, "of its own"],
  ];
  for (const [fault, reason] of faults) {
    const attempt = inside("touch ran", { confinement: { ...confinement, ...fault } });
    await expect(attempt).rejects.toMatchObject({ ...REFUSED, message: expect.stringContaining(reason) });
  }
  await expect(inside("", { argv: ["no-such-program"] })).rejects.toMatchObject({ code: "spawn_not_found" });
  expect(existsSync(`${folder}/ran`)).toBe(false);
});

test("a bubblewrap that fails to start is a refusal in its own words, not an exit code", async () => {
  const bubblewrap = `${(await setUp()).outside}/bwrap`;
  writeFileSync(bubblewrap, "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1", { mode: 0o755 });
  const { environment } = await subjectOf(() => createLocalEnvironment({ programs: { bubblewrap } }));
  const reason = expect.stringContaining("No permissions");
  expect(await probeConfinement(environment)).toMatchObject({ available: false, reason });
});

test("a program that is installed under /tmp runs, and nothing beside it shows", async () => {
  const { confinement, run } = await setUp();
  const installed = mkdtempSync("/tmp/pawl-");
  onTestFinished(() => rmSync(installed, { recursive: true }));
  writeFileSync(`${installed}/tool`, '#!/bin/sh\nls "$(dirname "$0")"; echo >>"$0" || echo fixed', { mode: 0o755 });
  writeFileSync(`${installed}/neighbour`, "");
  expect((await run("", { argv: [`${installed}/tool`], confinement })).stdout).toBe("tool\nfixed\n");
});
