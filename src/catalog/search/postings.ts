import { stemmer } from "stemmer";
import { MAX_DESCRIPTION_LENGTH, MAX_NAME_LENGTH, parameterText, type SearchFields } from "./fields.ts";
import { isStopWord, runsOf, wordsOfRun } from "./words.ts";

/** A stem, and the documents that hold it. */
export interface Term {
  readonly stem: string;
  readonly stop: boolean;
  readonly documents: number[];
  /** For each of `documents`: occurrences, weighted by field and by the field's length, as BM25F counts them. */
  readonly counts: number[];
}

export interface Document {
  readonly name: readonly Term[];
  readonly description: readonly Term[];
}

export interface Postings {
  readonly documents: readonly Document[];
  readonly byStem: ReadonlyMap<string, Term>;
  /** By each spelling that occurs. */
  readonly byWord: ReadonlyMap<string, Term>;
}

const FIELDS = [
  { field: "name", weight: 2, lengthBias: 0.5 },
  { field: "connector", weight: 1.5, lengthBias: 0.3 },
  { field: "description", weight: 1, lengthBias: 0.75 },
  { field: "parameters", weight: 0.25, lengthBias: 0.75 },
] as const;
/** BM25's k1. */
const SATURATION = 1.2;

/** A stop word keeps apart from the stems that are spelt like it, as `us` does from `use`. */
export function stemOf(word: string): string {
  if (isStopWord(word)) return ` ${word}`;
  return /^[a-z]+$/.test(word) ? stemmer(word) : word;
}

/** Inverse document frequency. */
export function rarity(holders: number, { documents }: Postings): number {
  return Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
}

export function saturate(count: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION);
}

export function buildPostings(sources: readonly SearchFields[]): Postings {
  const byStem = new Map<string, Term>();
  const byWord = new Map<string, Term>();
  // Most runs recur, so each is split and stemmed once.
  const byRun = new Map<string, Term[]>();

  function termOf(word: string): Term {
    let term = byWord.get(word);
    if (term !== undefined) return term;
    const stem = stemOf(word);
    term = byStem.get(stem) ?? { stem, stop: isStopWord(word), documents: [], counts: [] };
    byStem.set(stem, term);
    byWord.set(word, term);
    return term;
  }

  function termsOf(text: string, keepStopWords: boolean): Term[] {
    const terms: Term[] = [];
    for (const run of runsOf(text)) {
      let known = byRun.get(run);
      if (known === undefined) {
        known = wordsOfRun(run).map(termOf);
        byRun.set(run, known);
      }
      for (const term of known) if (keepStopWords || !term.stop) terms.push(term);
    }
    return terms;
  }

  // In a name even a stop word tells tools apart: `turn_on`, `turn_off`.
  const analysed = sources.map(({ name, connector, description = "", input }) => ({
    name: termsOf(name.slice(0, MAX_NAME_LENGTH), true),
    connector: termsOf(connector.slice(0, MAX_NAME_LENGTH), true),
    description: termsOf(description.slice(0, MAX_DESCRIPTION_LENGTH), false),
    parameters: input === undefined ? [] : termsOf(parameterText(input), false),
  }));

  const fields = FIELDS.map((settings) => {
    const lengths = analysed.map((document) => document[settings.field].length).filter((length) => length > 0);
    return { ...settings, average: lengths.reduce((sum, length) => sum + length, 0) / lengths.length };
  });
  analysed.forEach((document, id) => {
    for (const { field, weight, lengthBias, average } of fields) {
      const terms = document[field];
      const count = weight / (1 - lengthBias + (lengthBias * terms.length) / average);
      for (const { documents, counts } of terms) {
        const last = documents.length - 1;
        if (last >= 0 && documents[last] === id) {
          counts[last] = (counts[last] ?? 0) + count;
        } else {
          documents.push(id);
          counts.push(count);
        }
      }
    }
  });
  return { documents: analysed.map(({ name, description }) => ({ name, description })), byStem, byWord };
}
