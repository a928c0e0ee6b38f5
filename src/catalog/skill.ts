/** Instructions for a kind of task, from a `SKILL.md`. */
export interface Skill {
  /** Unique, with no white space. One that belongs to a plugin is `PLUGIN:NAME`. */
  name: string;
  description: string;
  /** The file, in the environment. Paths in the instructions are relative to its folder. */
  file: string;
  /** All that follows the front matter. */
  instructions: string;
  /** What a person types after its name, such as `[file]`. */
  argumentHint?: string;
  /** Whether a person may call for it by name. */
  forPeople: boolean;
  /** Whether a model may come across it. One that may not is left out of search. */
  forModels: boolean;
}

export interface SkillListing {
  skills: readonly Skill[];
  /** One line for each file or root that was passed over. */
  warnings: readonly string[];
}

export interface SkillSource {
  /** Rejects with a `PawlError` when the environment is down. */
  list(): Promise<SkillListing>;
}

/** Before a skill's name, in the catalog and in rules. */
export const SKILL_PREFIX = "skill:";
