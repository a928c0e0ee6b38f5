import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, writeFile } from "../../test/support/project.ts";
import { createThrowawayEnvironment } from "../environment/throwaway.ts";
import { createRuntime, type RuntimeOptions } from "./create-runtime.ts";
import { layWorkspaceOver } from "./workspace-settings.ts";

async function open(options: RuntimeOptions) {
  const runtime = await createRuntime({ home: scratchFolder(), preflight: false, ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

function rootWithSkills() {
  const root = scratchFolder();
  const skill = (folder: string, text: string) => writeFile(join(root, folder, "SKILL.md"), text);
  skill(".claude/skills/pdf", "---\ndescription: Fill in forms\n---\nUse qpdf.");
  skill(".agents/skills/deploy", "---\ndescription: Ship the forms service\n---\nPush it.");
  return { root, skill };
}

test("the library offers no workspace unasked", async () => {
  const runtime = await open({});
  expect(await runtime.manifest()).toEqual({
    version: JSON.parse(readFileSync("package.json", "utf8")).version,
    store: { state: "ready", detail: expect.stringContaining("SQLite") },
    executor: { state: "ready", detail: expect.stringContaining("quickjs") },
    connectors: [],
  });
});

test("the caller's environment is used, and left open", async () => {
  const environment = createThrowawayEnvironment();
  onTestFinished(() => environment.close());
  const runtime = await open({ environment, workspace: {} });
  await runtime.run('await fs.write({ path: "a", content: "x" })', { approveAll: true });
  await runtime.close();
  expect(readFileSync(join(environment.folder, "a"), "utf8")).toBe("x");
  expect(await environment.status()).toEqual({ state: "ready" });
});

test("a connector of the user's wins over the workspace's", async () => {
  const runtime = await open({ workspace: {}, tools: { fs: { read: { readOnly: true, run: () => "mine" } } } });
  expect((await runtime.run("return fs.read({})")).result).toBe("mine");
});

test("an environment is not started until it is used", async () => {
  const mark = join(scratchFolder(), "started");
  const runtime = await open({ workspace: { environment: { command: "touch", args: [mark] } }, preflight: true });
  expect([(await runtime.run("return 1")).result, existsSync(mark)]).toEqual([1, false]);
  expect([(await runtime.manifest()).environment?.state, existsSync(mark)]).toEqual(["degraded", true]);
});

test("a state folder that holds the workspace hides only Pawl's own files", async () => {
  const root = scratchFolder();
  const runtime = await open({ home: root, workspace: { root } });
  const write = (path: string) => runtime.run(`await fs.write({ path: "${path}", content: "" })`, { approveAll: true });
  expect([(await write("a")).status, (await write("pawl.db")).status]).toEqual(["completed", "error"]);
});

test("a token does not follow an environment that another layer chose", () => {
  const lower = { environment: "ws://a", token: "secret", confine: true };
  expect(layWorkspaceOver(lower, { environment: "ws://b" })).toEqual({ environment: "ws://b", confine: true });
  expect(layWorkspaceOver(lower, { confine: false })).toEqual({ ...lower, confine: false });
});

test.each([
  [{ environment: "http://127.0.0.1" }, "workspace.environment is not an environment"],
  [{ environment: { args: [] } }, 'needs a "command"'],
  [{ tools: ["files"] }, "workspace.tools[0]"],
  [{ confine: { netwrk: true } }, "workspace.confine.netwrk"],
])("the workspace %j is refused", async (workspace, message) => {
  await expect(open({ workspace } as RuntimeOptions)).rejects.toThrow(message);
});

test("missing programs show as degraded, each with a remedy", async () => {
  const programs = { ripgrep: "no-such-rg", bubblewrap: "no-such-bwrap" };
  const manifest = await (await open({ workspace: { root: scratchFolder(), programs, tools: ["fs"] } })).manifest();
  expect(manifest).toMatchObject({
    environment: { state: "ready" },
    confinement: { state: "degraded", enforced: false, reason: expect.stringContaining("cannot be confined") },
    connectors: [{ name: "fs", state: "degraded", remedy: expect.stringContaining("Install ripgrep") }],
  });
});

test("skills are searched and described, by the host and by a program", async () => {
  const runtime = await open({ workspace: { root: rootWithSkills().root } });
  expect((await runtime.search("fill in forms")).results[0]).toMatchObject({ kind: "skill", path: "skill:pdf" });
  const program = 'const { results } = await codemode.search("ship"); return codemode.describe(results[0].path)';
  expect((await runtime.run(program)).result).toMatchObject({ text: expect.stringContaining("Push it.") });
  await expect(runtime.describe("skill:pfd")).rejects.toMatchObject({ hint: "Did you mean skill:pdf?" });
});

test("scope and deny rules hide skills", async () => {
  const runtime = await open({
    workspace: { root: rootWithSkills().root, tools: [] },
    policy: { deny: ["skill:dep*"] },
  });
  const found = async (scope?: string[]) => (await runtime.search("forms", { scope })).results.map(({ path }) => path);
  expect([await found(), await found(["fs.*"]), await found(["skill:*"])]).toEqual([["skill:pdf"], [], ["skill:pdf"]]);
  await expect(runtime.describe("skill:deploy")).rejects.toMatchObject({ hint: "Search for it by what it does." });
  expect((await runtime.run('return codemode.describe("skill:pdf")', { scope: ["fs.*"] })).status).toBe("error");
});

test("a long skill is read in parts, with nothing lost", async () => {
  const { root, skill } = rootWithSkills();
  skill(".claude/skills/long", `Counts.\n\n${Array.from({ length: 300 }, (_, n) => `Step ${n} 😀`).join("\n")}`);
  const runtime = await open({ workspace: { root } });
  let all = "";
  for (let path: string | undefined = "skill:long"; path; ) {
    const { text, omitted } = await runtime.describe(path, { maxLength: 500 });
    expect(text.length).toBeLessThanOrEqual(500);
    all += text.replace(/\n\[For the rest.*\n$/, "");
    [path] = omitted;
  }
  expect(all).toBe((await runtime.describe("skill:long")).text);
});

test("a plugin's skills carry its name, and what is passed over is in the manifest", async () => {
  const { root, skill } = rootWithSkills();
  writeFile(join(root, "kit/.claude-plugin/plugin.json"), '{ "name": "kit" }');
  skill("kit/skills/lint", "Lint the code.");
  skill("kit/skills/twin", "---\nname: lint\n---\nAnother.");
  writeFile(join(root, "kit/skills/link/other"), "");
  symlinkSync(writeFile(join(root, "key"), "secret"), join(root, "kit/skills/link/SKILL.md"));
  skill("kit/skills/open", "---\nname: open\n");
  const runtime = await open({ workspace: { root, capabilityRoots: ["kit", "absent"] } });
  expect((await runtime.describe("skill:kit:lint")).text).toContain("Lint the code.");
  await expect(runtime.describe("skill:kit:link")).rejects.toMatchObject({ code: "not_found" });
  await expect(runtime.describe("skill:open")).rejects.toThrow("never closed");
  const reason = expect.stringMatching(
    /link.SKILL.md is skipped: a link must.*\n.*\n.*same name.*\n.*absent is skipped/,
  );
  expect((await runtime.manifest()).skills).toMatchObject({ state: "degraded", detail: "1 found", reason });
});

test("a SKILL.md that is a link to a skill's text is followed, and a broken one is named", async () => {
  const root = scratchFolder();
  const link = (name: string, target: string) => {
    mkdirSync(join(root, "kit", name), { recursive: true });
    symlinkSync(target, join(root, "kit", name, "SKILL.md"));
  };
  link("shared", writeFile(join(scratchFolder(), "SKILL.md"), "From the dotfiles."));
  link("readme", writeFile(join(root, "kit/README.md"), "From the kit."));
  link("broken", "absent");
  const runtime = await open({ workspace: { root, capabilityRoots: ["kit"] } });
  expect((await runtime.describe("skill:shared")).text).toContain("From the dotfiles.");
  const reason = expect.stringContaining("broken/SKILL.md is skipped: it is a broken link");
  expect((await runtime.manifest()).skills).toMatchObject({ detail: "2 found", reason });
});
