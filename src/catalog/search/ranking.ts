import { type Document, type Postings, rarity, saturate, type Term } from "./postings.ts";
import type { Variants } from "./variants.ts";

/** The most that phrases, and a name wholly asked for, add to a score, as shares of it. */
const PHRASE_BONUS = 0.4;
const NAME_BONUS = 0.6;
/** How many of the best matches get the closer look. It is fixed, so that the order does not depend on the limit. */
export const POOL_SIZE = 40;

/** What each variant is worth. A rare misspelling or compound must not outweigh the word itself. */
function worthOf(variants: Variants, postings: Postings): [Term, number][] {
  const own = [...variants].find(([, weight]) => weight === 1)?.[0].documents.length ?? 0;
  return [...variants].map(([term, weight]) => [term, weight * rarity(Math.max(own, term.documents.length), postings)]);
}

/** The BM25F score of every document. Each word counts by its best variant. */
export function scoreAll(words: readonly Variants[], postings: Postings): Float64Array {
  const scores = new Float64Array(postings.documents.length);
  const best = new Float64Array(scores.length);
  for (const variants of words) {
    for (const [{ documents, counts }, worth] of worthOf(variants, postings)) {
      for (let at = 0; at < documents.length; at++) {
        const id = documents[at] ?? 0;
        const gain = worth * saturate(counts[at] ?? 0) - (best[id] ?? 0);
        if (gain <= 0) continue;
        best[id] = (best[id] ?? 0) + gain;
        scores[id] = (scores[id] ?? 0) + gain;
      }
    }
    best.fill(0);
  }
  return scores;
}

function countIn({ documents, counts }: Term, id: number): number {
  let [low, high] = [0, documents.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((documents[middle] ?? 0) < id) low = middle + 1;
    else high = middle;
  }
  return documents[low] === id ? (counts[low] ?? 0) : 0;
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** How much of a name the query accounts for, from 0 to 1: `list_issues` before `list_issue_types`. */
function nameCoverage({ name }: Document, asked: Variants, postings: Postings): number {
  const rarities = name.map((term) => (term.stop ? 0 : rarity(term.documents.length, postings)));
  return sum(name.map((term, at) => (asked.get(term) ?? 0) * (rarities[at] ?? 0))) / (sum(rarities) || 1);
}

/** The worth of the query's neighbouring words that are neighbours in the document too. */
function phraseWorth({ name, description }: Document, places: Map<Term, number>, parts: readonly number[]): number {
  const pairs = new Set<number>();
  for (const terms of [name, description]) {
    terms.forEach((term, at) => {
      const place = places.get(term);
      if (place === undefined) return;
      if (terms.slice(at + 1, at + 3).some((next) => places.get(next) === place + 1)) pairs.add(place);
    });
  }
  return sum([...pairs].map((place) => Math.min(parts[place] ?? 0, parts[place + 1] ?? 0)));
}

/** Reorders the best matches by what single words do not show: phrases and whole names. */
export function rerank(pool: readonly number[], words: readonly Variants[], postings: Postings): number[] {
  const worths = words.map((variants) => worthOf(variants, postings));
  const asked: Variants = new Map();
  const places = new Map<Term, number>();
  words.forEach((variants, place) => {
    for (const [term, weight] of variants) {
      if (weight <= (asked.get(term) ?? 0)) continue;
      asked.set(term, weight);
      places.set(term, place);
    }
  });
  const matches = pool.map((id) => {
    const document = postings.documents[id] as Document;
    const parts = worths.map((terms) =>
      Math.max(0, ...terms.map(([term, worth]) => worth * saturate(countIn(term, id)))),
    );
    const phrases = phraseWorth(document, places, parts) / (sum(parts) || 1);
    const score = sum(parts) * (1 + PHRASE_BONUS * phrases + NAME_BONUS * nameCoverage(document, asked, postings));
    return { id, score };
  });
  return matches.sort((a, b) => b.score - a.score).map(({ id }) => id);
}
