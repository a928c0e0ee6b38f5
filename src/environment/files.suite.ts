import { expect, test } from "vitest";
import { type CreateEnvironment, subjectOf } from "./subject.suite.ts";

const NOT_FOUND = { code: "not_found" };
const IO_ERROR = { code: "io_error" };

export function fileTests(create: CreateEnvironment): void {
  test("reads back any bytes under any name, whole or in ranges", async () => {
    const { environment, fs, folder } = await subjectOf(create);
    const path = `${folder}/a b#?%20查询.bin`;
    const data = Buffer.alloc(2_500_000, Buffer.from(Array.from({ length: 251 }, (_, n) => n + 5)));
    await fs.writeFile(path, data);
    expect(data.equals(await environment.fsNow.readFile(path))).toBe(true);
    for (const [offset, length] of [
      [3, 4],
      [1, 2_000_000],
      [2_499_998, 10],
      [3_000_000, 1],
      [0, 0],
    ] as const) {
      expect(data.subarray(offset, offset + length).equals(await fs.readFile(path, { offset, length }))).toBe(true);
    }
    await fs.writeFile(path, new Uint8Array());
    expect(await fs.readFile(path)).toHaveLength(0);
  });

  test("tells a path that is missing from one that is refused", async () => {
    const { fs, folder, put } = await subjectOf(create);
    const absent = `${folder}/absent`;
    for (const method of ["readFile", "stat", "realPath", "readDirectory", "remove"] as const) {
      await expect(fs[method](absent), method).rejects.toMatchObject(NOT_FOUND);
    }
    await expect(fs.writeFile(`${absent}/file`, new Uint8Array())).rejects.toMatchObject(NOT_FOUND);
    await put({ file: "" });
    await expect(fs.readFile(folder)).rejects.toMatchObject(IO_ERROR);
    await expect(fs.remove(folder)).rejects.toMatchObject(IO_ERROR);
    await expect(fs.createDirectory(`${folder}/file`)).rejects.toMatchObject(IO_ERROR);
  });

  test("describes files, folders and the targets of links", async () => {
    const { fs, folder, put, run } = await subjectOf(create);
    await put({ "deep/er/file": "12345" });
    await fs.createDirectory(`${folder}/deep`);
    await run("ln -s deep/er/file link; ln -s nowhere broken; touch -t 202001021200 deep/er/file");
    const file = await fs.stat(`${folder}/deep/er/file`);
    expect(file).toMatchObject({ kind: "file", isSymlink: false, size: 5 });
    expect(new Date(file.modifiedAt).getFullYear()).toBe(2020);
    expect(await fs.stat(`${folder}/link`)).toMatchObject({ kind: "file", isSymlink: true, size: 5 });
    expect(await fs.realPath(`${folder}/link`)).toBe(`${folder}/deep/er/file`);
    const listed = (await fs.readDirectory(folder)).map(({ name, kind }) => `${name} ${kind}`);
    expect(listed).toEqual(expect.arrayContaining(["deep directory", "link file"]));
    expect(listed.filter((entry) => entry.startsWith("broken") && entry !== "broken other")).toEqual([]);
  });

  test("sets a file's mode wherever it reports one", async () => {
    const { fs, folder } = await subjectOf(create);
    await fs.writeFile(`${folder}/script`, Buffer.from("true"), { mode: 0o775 });
    expect([0o775, undefined]).toContain((await fs.stat(`${folder}/script`)).mode);
  });

  test("walks to a depth and a count, and enters links and hidden folders as told", async () => {
    const { fs, folder, put, run } = await subjectOf(create);
    await put({ "tree/a/b/c": "", "tree/.hidden/d": "", "other/e": "" });
    await run("ln -s ../other tree/link; ln -s .. tree/a/loop");
    const walk = async (options = {}) => {
      const { entries } = await fs.walk(`${folder}/tree`, { maxDepth: 64, maxEntries: 1000, ...options });
      return entries.map(({ path }) => path.slice(`${folder}/tree/`.length)).sort();
    };
    expect(await walk()).toEqual([".hidden", ".hidden/d", "a", "a/b", "a/b/c"]);
    expect(await walk({ maxDepth: 0 })).toEqual([".hidden", "a"]);
    expect(await walk({ skipHidden: true })).not.toContain(".hidden/d");
    expect((await walk({ followLinks: true })).filter((path) => /\/[ce]$/.test(path))).toEqual(["a/b/c", "link/e"]);
    expect(await fs.walk(folder, { maxDepth: 64, maxEntries: 2 })).toMatchObject({ truncated: true });
  });

  test("copies, renames over a file, and removes a link but not its target", async () => {
    const { fs, folder, put, get, run } = await subjectOf(create);
    await put({ "from/a": "new", b: "old" });
    await expect(fs.copy(`${folder}/from`, `${folder}/to`)).rejects.toMatchObject(IO_ERROR);
    await fs.copy(`${folder}/from`, `${folder}/to`, { recursive: true });
    await fs.copy(`${folder}/to/a`, `${folder}/-c`);
    await fs.rename(`${folder}/-c`, `${folder}/b`);
    await run("ln -s from link");
    await fs.remove(`${folder}/link`, { recursive: true });
    await fs.remove(`${folder}/to`, { recursive: true });
    expect([await get("b"), await get("from/a")]).toEqual(["new", "new"]);
    expect((await fs.readDirectory(folder)).map(({ name }) => name).sort()).toEqual(["b", "from"]);
  });
}

export function discoveryTests(create: CreateEnvironment): void {
  test("discovers a plugin's manifests and skills, and a bad root spoils no other", async () => {
    const { environment, folder, put } = await subjectOf(create);
    await put({
      "p/.claude-plugin/plugin.json": '{"name":"p","apps":"./apps.json"}',
      "p/.cursor-plugin/plugin.json": "{}",
      "p/.mcp.json": '{"mcpServers":{}}',
      "p/apps.json": "{}",
      "p/skills/b/SKILL.md": "b",
      "p/skills/b/agents/openai.yaml": "about: b",
      "p/.hidden/a/SKILL.md": "a",
      "p/nested/.codex-plugin/plugin.json": '{"name":"nested"}',
    });
    const paths = ["absent", "p", "p/skills", "p/apps.json"];
    const [absent, plugin, inner, file] = await environment.discover(
      paths.map((id) => ({ id, path: `${folder}/${id}` })),
    );
    const manifest = { path: `${folder}/p/.claude-plugin/plugin.json` };
    for (const root of [absent, file]) expect(root).toMatchObject({ error: expect.any(String), skills: [] });
    expect(plugin).toMatchObject({
      id: "p",
      error: null,
      plugin: { manifest, mcpConfig: { contents: '{"mcpServers":{}}' }, appsConfig: { contents: "{}" } },
      skills: [
        { instructions: { contents: "a" }, metadata: null },
        { instructions: { path: `${folder}/p/skills/b/SKILL.md` }, metadata: { contents: "about: b" } },
      ],
      namespaceManifests: [manifest, { contents: '{"name":"nested"}' }],
    });
    expect(inner).toMatchObject({ plugin: null, namespaceManifests: [manifest] });
  });

  test("warns of a declared path that leaves the root, and of files that are too large or not text", async () => {
    const { environment, folder, put } = await subjectOf(create);
    await put({
      "p/.codex-plugin/plugin.json": '{"name":"p","mcpServers":{},"apps":"./../apps.json"}',
      "p/.mcp.json": "{}",
      "apps.json": "{}",
      "p/large/SKILL.md": "x".repeat(2 ** 20 + 1),
      "p/binary/SKILL.md": Uint8Array.of(0xc3, 0x28),
    });
    const [root] = await environment.discover([{ id: "p", path: `${folder}/p` }]);
    expect(root).toMatchObject({ plugin: { mcpConfig: null, appsConfig: null }, skills: [], error: null });
    expect(root?.warnings).toHaveLength(3);
  });
}
