import { createNameFinder } from "./exact-names.ts";
import type { SearchFields } from "./fields.ts";
import { buildPostings } from "./postings.ts";
import { createQueryReader } from "./query.ts";
import { POOL_SIZE, rerank, scoreAll } from "./ranking.ts";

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

/** Characters of a query that are read. The rest is ignored. */
const MAX_QUERY_LENGTH = 2000;

/** The `count` ids with the highest scores, best first, and the earlier of two equals. */
function highest(ids: readonly number[], scores: Float64Array, count: number): number[] {
  const scoreOf = (id: number): number => scores[id] ?? 0;
  const least = new Float64Array(ids.map(scoreOf)).sort().at(-count) ?? 0;
  const leaders = ids.filter((id) => scoreOf(id) >= least);
  return leaders.sort((a, b) => scoreOf(b) - scoreOf(a) || a - b).slice(0, count);
}

/** Indexes the items as they are now. Tools that a query names come first, then the rest by relevance. */
export function createSearchIndex<T>(items: readonly T[], fieldsOf: (item: T) => SearchFields): SearchIndex<T> {
  const all = [...items];
  const sources = all.map((item) => fieldsOf(item));
  const postings = buildPostings(sources);
  const readQuery = createQueryReader(postings);
  const namedBy = createNameFinder(sources);
  return {
    search(text, { limit, filter = () => true }) {
      const count = Math.max(0, Math.floor(limit));
      const query = text.slice(0, MAX_QUERY_LENGTH);
      if (query.trim() === "") {
        const listed = all.filter((item) => filter(item));
        return { items: listed.slice(0, count), total: listed.length };
      }
      const words = readQuery(query);
      const scores = scoreAll(words, postings);
      const ranks = namedBy(query);
      const named: number[] = [];
      const others: number[] = [];
      all.forEach((item, id) => {
        const group = ranks.has(id) ? named : scores[id] ? others : undefined;
        if (group && filter(item)) group.push(id);
      });
      named.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0) || (scores[b] ?? 0) - (scores[a] ?? 0));
      const best = highest(others, scores, Math.max(count, POOL_SIZE));
      const order = [...named, ...rerank(best.slice(0, POOL_SIZE), words, postings), ...best.slice(POOL_SIZE)];
      return { items: order.slice(0, count).map((id) => all[id] as T), total: named.length + others.length };
    },
  };
}
