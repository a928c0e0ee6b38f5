import { createNameFinder } from "./exact-names.ts";
import type { SearchFields } from "./fields.ts";
import { buildPostings, rarity, saturate } from "./postings.ts";
import { createVariantFinder } from "./variants.ts";
import { runsOf, wordsOfRun } from "./words.ts";

export type { SearchFields } from "./fields.ts";

export interface SearchOptions<T> {
  limit: number;
  /** What it refuses is neither returned nor counted. */
  filter?: (item: T) => boolean;
}

export interface SearchIndex<T> {
  /** The best matches first, and how many there are in all. A blank query lists the items in their own order. */
  search(query: string, options: SearchOptions<T>): { items: T[]; total: number };
}

/** Characters and distinct words of a query that are read. The rest is ignored. */
const MAX_QUERY_LENGTH = 2000;
const MAX_QUERY_WORDS = 128;

export function createSearchIndex<T>(items: readonly T[], fieldsOf: (item: T) => SearchFields): SearchIndex<T> {
  const sources = items.map((item) => fieldsOf(item));
  const postings = buildPostings(sources);
  const variantsOf = createVariantFinder(postings);
  const namedBy = createNameFinder(sources);
  return {
    search(text, { limit, filter = () => true }) {
      const query = text.slice(0, MAX_QUERY_LENGTH);
      const scores = new Map<number, number>();
      for (const word of [...new Set(runsOf(query).flatMap(wordsOfRun))].slice(0, MAX_QUERY_WORDS)) {
        const best = new Map<number, number>();
        for (const [{ documents, counts }, weight] of variantsOf(word)) {
          const worth = weight * rarity(documents.length, postings);
          documents.forEach((id, at) => {
            best.set(id, Math.max(best.get(id) ?? 0, worth * saturate(counts[at] ?? 0)));
          });
        }
        for (const [id, score] of best) scores.set(id, (scores.get(id) ?? 0) + score);
      }
      for (const [id, rank] of namedBy(query)) scores.set(id, (scores.get(id) ?? 0) + rank * 1e6);
      const ranked = [...scores].sort(([a, x], [b, y]) => y - x || a - b).map(([id]) => items[id] as T);
      const found = (query.trim() === "" ? items : ranked).filter((item) => filter(item));
      return { items: found.slice(0, Math.max(0, limit)), total: found.length };
    },
  };
}
