import { posix, win32 } from "node:path";
import { hasCode, messageOf, PawlError } from "../errors.ts";
import type { CapabilityRoot, DiscoveredRoot, TextFile } from "./capabilities.ts";
import type { FileSystem } from "./file-system.ts";

const MANIFEST_FOLDERS = [".codex-plugin", ".claude-plugin", ".cursor-plugin"];
const LIMITS = { roots: 128, depth: 6, folders: 2000, entries: 20_000, rootBytes: 16 << 20, fileBytes: 1 << 20 };

/** The work on one root. */
interface Scan {
  fs: FileSystem;
  paths: typeof posix;
  root: string;
  warnings: string[];
  bytesLeft: number;
}

/** Reads the plugin and skill manifests under each root. A root that cannot be read has an `error` of its own. */
export async function discoverRoots(fs: FileSystem, roots: readonly CapabilityRoot[]): Promise<DiscoveredRoot[]> {
  if (roots.length > LIMITS.roots) {
    throw new PawlError("too_large", `Discovery takes at most ${LIMITS.roots} roots, and got ${roots.length}.`, {
      hint: "Ask for fewer at a time.",
    });
  }
  const found: DiscoveredRoot[] = [];
  for (const { id, path } of roots) {
    const paths = path.startsWith("/") ? posix : win32;
    const scan: Scan = { fs, paths, root: path, warnings: [], bytesLeft: LIMITS.rootBytes };
    try {
      found.push({ id, path, ...(await readRoot(scan)), warnings: scan.warnings, error: null });
    } catch (error) {
      if (isDisconnection(error)) throw error;
      found.push({ id, path, plugin: null, skills: [], namespaceManifests: [], warnings: [], error: messageOf(error) });
    }
  }
  return found;
}

function isDisconnection(error: unknown): boolean {
  return error instanceof PawlError && error.code.startsWith("environment_");
}

async function readRoot(scan: Scan): Promise<Pick<DiscoveredRoot, "plugin" | "skills" | "namespaceManifests">> {
  const { paths, root } = scan;
  if ((await scan.fs.stat(root)).kind !== "directory") throw new PawlError("io_error", `${root} is not a folder.`);
  const manifest = await readManifest(scan, root);
  const plugin = manifest && (await readPlugin(scan, manifest));
  let nearest = manifest;
  for (let folder = root; !nearest && paths.dirname(folder) !== folder; folder = paths.dirname(folder)) {
    nearest = await readManifest(scan, paths.dirname(folder));
  }
  const { skillFiles, pluginFolders } = await findFiles(scan);
  const namespaceManifests = nearest ? [nearest] : [];
  for (const folder of [...pluginFolders].sort()) {
    const nested = await readManifest(scan, folder);
    if (nested) namespaceManifests.push(nested);
  }
  const skills: DiscoveredRoot["skills"] = [];
  for (const path of skillFiles.sort()) {
    const instructions = await readText(scan, path);
    if (!instructions) continue;
    skills.push({ instructions, metadata: await readText(scan, paths.join(path, "../agents/openai.yaml")) });
  }
  return { plugin, skills, namespaceManifests };
}

async function findFiles(scan: Scan): Promise<{ skillFiles: string[]; pluginFolders: Set<string> }> {
  const { fs, paths, root } = scan;
  const { entries, truncated } = await fs.walk(root, {
    maxDepth: LIMITS.depth,
    maxEntries: LIMITS.entries,
    followLinks: true,
  });
  const entered = new Set<string>();
  const folders = [root];
  const skillFiles: string[] = [];
  const pluginFolders = new Set<string>();
  for (const { path, kind } of entries) {
    const folder = paths.dirname(path);
    if (entered.add(folder).size > LIMITS.folders) break;
    if (kind === "directory" && paths.relative(root, path).split(paths.sep).length <= LIMITS.depth) folders.push(path);
    if (kind !== "file") continue;
    const name = paths.basename(path);
    if (name === "SKILL.md") skillFiles.push(path);
    const isManifest = name === "plugin.json" && MANIFEST_FOLDERS.includes(paths.basename(folder));
    if (isManifest && paths.relative(root, paths.dirname(folder)) !== "") pluginFolders.add(paths.dirname(folder));
  }
  if (truncated || entered.size > LIMITS.folders) {
    scan.warnings.push(`The scan of ${root} stopped at its limit of 2,000 folders or 20,000 entries.`);
  }
  const plain = new Set(skillFiles);
  for (const folder of folders.slice(0, LIMITS.folders)) {
    const path = paths.join(folder, "SKILL.md");
    if (!plain.has(path) && (await isLinkedSkill(scan, path))) skillFiles.push(path);
  }
  return { skillFiles, pluginFolders };
}

/** A walk leaves out links to files. A checkout's link must not put just any file of the user's before a model. */
async function isLinkedSkill({ fs, paths, root, warnings }: Scan, path: string): Promise<boolean> {
  const siblings = await fs.readDirectory(paths.dirname(path)).catch((error: unknown) => {
    if (isDisconnection(error)) throw error;
    return [];
  });
  const kind = siblings.find(({ name }) => name === "SKILL.md")?.kind;
  if (kind === "other") warnings.push(`${path} is skipped: it is a broken link, or no regular file.`);
  if (kind !== "file") return false;
  const [target, realRoot] = await Promise.all([fs.realPath(path), fs.realPath(root)]);
  const isInside = target.startsWith(paths.join(realRoot, paths.sep));
  if (paths.basename(target) === "SKILL.md" || (isInside && target.endsWith(".md"))) return true;
  warnings.push(`${path} is skipped: a link must lead to a file named SKILL.md, or to a .md file inside ${root}.`);
  return false;
}

async function readManifest(scan: Scan, folder: string): Promise<TextFile | null> {
  for (const name of MANIFEST_FOLDERS) {
    const manifest = await readText(scan, scan.paths.join(folder, name, "plugin.json"));
    if (manifest) return manifest;
  }
  return null;
}

async function readPlugin(scan: Scan, manifest: TextFile): Promise<DiscoveredRoot["plugin"]> {
  let fields: { mcpServers?: unknown; apps?: unknown } = {};
  try {
    fields = JSON.parse(manifest.contents) ?? {};
  } catch (error) {
    scan.warnings.push(`${manifest.path} is not JSON: ${messageOf(error)}`);
  }
  const declared = (field: keyof typeof fields): string | undefined => {
    const value = fields[field];
    if (typeof value !== "string") return undefined;
    if (/^\.\/./.test(value) && !value.split(/[\\/]/).includes("..")) return scan.paths.join(scan.root, value);
    scan.warnings.push(`${manifest.path}: "${field}" is ignored, as a path must begin with ./ and have no .. in it.`);
    return undefined;
  };
  const isInline = typeof fields.mcpServers === "object" && fields.mcpServers !== null;
  const mcpPath = declared("mcpServers") ?? scan.paths.join(scan.root, ".mcp.json");
  const appsPath = declared("apps");
  return {
    manifest,
    mcpConfig: isInline ? null : await readText(scan, mcpPath),
    appsConfig: appsPath ? await readText(scan, appsPath) : null,
  };
}

/** Null for a missing file, and with a warning for one that cannot be used. A byte order mark is dropped. */
async function readText(scan: Scan, path: string): Promise<TextFile | null> {
  try {
    const { size } = await scan.fs.stat(path);
    if (size > LIMITS.fileBytes) throw new Error("it is over 1 MiB");
    if (size > scan.bytesLeft) throw new Error("the files of this root come to over 16 MiB");
    const bytes = await scan.fs.readFile(path, { offset: 0, length: LIMITS.fileBytes });
    const contents = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    scan.bytesLeft -= bytes.length;
    return { path, contents };
  } catch (error) {
    if (isDisconnection(error)) throw error;
    const isMissing = hasCode(error, "not_found");
    if (!isMissing) scan.warnings.push(`${path} is skipped: ${messageOf(error)}`);
    return null;
  }
}
