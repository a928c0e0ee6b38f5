import { type Postings, stemOf } from "./postings.ts";
import { createVariantFinder, type Variants } from "./variants.ts";
import { isStopWord, runsOf, wordsOfRun } from "./words.ts";

/** Distinct words of a query that are read. The rest are ignored. */
const MAX_WORDS = 128;
const PROPER_NOUN = /(?<=[\p{L}\p{N},] ["'“‘]?)\p{Lu}\p{Ll}+/gu;
const LOOKUP_WEIGHT = 0.7;

/** The distinct words of a query, in order. Stop words come last, so that they part no phrase. */
function wordsOf(query: string): string[] {
  const byStem = new Map<string, string>();
  for (const word of runsOf(query).flatMap(wordsOfRun)) {
    const stem = stemOf(word);
    if (!byStem.has(stem)) byStem.set(stem, word);
  }
  const words = [...byStem.values()];
  return [...words.filter((word) => !isStopWord(word)), ...words.filter(isStopWord)].slice(0, MAX_WORDS);
}

/** Makes the function that gives the variants of each word of a query, leaving out words that have none. */
export function createQueryReader(postings: Postings): (query: string) => Variants[] {
  const variantsOf = createVariantFinder(postings);
  const lookup = postings.byStem.get("search");
  const isUnknown = (word: string): boolean => !isStopWord(word) && !postings.byStem.has(stemOf(word));
  return (query) => {
    const words = wordsOf(query)
      .map(variantsOf)
      .filter((variants) => variants.size > 0);
    // Tools take ids, so a person, place or title that the catalog never mentions must be looked up first.
    const namesSomething = query.match(PROPER_NOUN)?.flatMap(wordsOfRun).some(isUnknown);
    if (lookup && namesSomething && words.length > 0 && !words.some((variants) => variants.has(lookup))) {
      words.push(new Map([[lookup, LOOKUP_WEIGHT]]));
    }
    return words;
  };
}
