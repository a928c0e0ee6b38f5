import type { Skill, SkillListing, SkillSource } from "../../../catalog/skill.ts";
import type { DiscoveredRoot, TextFile } from "../../../environment/capabilities.ts";
import type { Environment } from "../../../environment/environment.ts";
import { messageOf, PawlError } from "../../../errors.ts";

/** Where agents keep a project's skills. */
export const USUAL_SKILL_FOLDERS: readonly string[] = [".agents", ".claude", ".codex", ".cursor", ".github"].map(
  (folder) => `${folder}/skills`,
);

const FRESH_MS = 2000;

export interface SkillRoots {
  /** Absolute paths in the environment. Of two skills with one name, that of the earlier root counts. */
  paths: readonly string[];
  /** They are only a guess: a missing one is no fault, and the roots selected for the environment count too. */
  guessed: boolean;
}

/** The skills under some roots. A listing is reused for two seconds, so a long-lived host sees edits. */
export function createSkillSource(environment: Environment, roots: SkillRoots): SkillSource {
  let kept: { listing: Promise<SkillListing>; until: number } | undefined;
  return {
    list() {
      if (kept && performance.now() < kept.until) return kept.listing;
      const entry = { listing: listSkills(environment, roots), until: Number.POSITIVE_INFINITY };
      entry.listing.then(
        () => Object.assign(entry, { until: performance.now() + FRESH_MS }),
        () => Object.assign(entry, { until: 0 }),
      );
      kept = entry;
      return entry.listing;
    },
  };
}

async function listSkills(environment: Environment, { paths, guessed }: SkillRoots): Promise<SkillListing> {
  const [named, selected] = await Promise.all([
    environment.discover(paths.map((path) => ({ id: path, path }))),
    guessed ? environment.discover() : [],
  ]);
  const skills = new Map<string, Skill>();
  const warnings: string[] = [];
  for (const root of [...named.filter(({ error }) => !guessed || error === null), ...selected]) {
    warnings.push(...root.warnings, ...(root.error === null ? [] : [`${root.path} is skipped: ${root.error}`]));
    for (const read of await Promise.all(
      root.skills.map(({ instructions }) => skillIn(environment, root, instructions)),
    )) {
      if (typeof read === "string") {
        warnings.push(read);
        continue;
      }
      const earlier = skills.get(read.name);
      if (!earlier) skills.set(read.name, read);
      // Projects often copy or link one skill into several agents' folders.
      else if (earlier.instructions !== read.instructions) {
        warnings.push(`${read.file} is skipped: ${earlier.file} has the same name. Rename one of the two.`);
      }
    }
  }
  return { skills: [...skills.values()], warnings };
}

/** The skill, or a warning. */
async function skillIn(environment: Environment, root: DiscoveredRoot, file: TextFile): Promise<Skill | string> {
  const { readSkill } = await import("./read-skill.ts");
  try {
    // Reading a skill asks nobody, so a link in a cloned project must not turn a key or a config into one.
    if (!/\.md$/i.test(await environment.fs.realPath(file.path))) {
      return `${file.path} is skipped: it is a link to a file that is not Markdown.`;
    }
    return readSkill(file, pluginOf(root, file.path));
  } catch (thrown) {
    if (thrown instanceof PawlError && thrown.code.startsWith("environment_")) throw thrown;
    return `${file.path} is skipped: ${messageOf(thrown)}`;
  }
}

/** The name of the nearest plugin that holds the file. */
function pluginOf({ namespaceManifests }: DiscoveredRoot, file: string): string | undefined {
  const [nearest] = namespaceManifests
    .filter(({ path }) => file.startsWith(path.replace(/[^\\/]+[\\/][^\\/]+$/, "")))
    .sort((a, b) => b.path.length - a.path.length);
  try {
    const name: unknown = nearest && JSON.parse(nearest.contents).name;
    return typeof name === "string" ? name.trim() : undefined;
  } catch {
    return undefined;
  }
}
