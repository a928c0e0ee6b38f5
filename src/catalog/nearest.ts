/** Longer text is no misspelt name. */
const MAX_NAME_LENGTH = 256;
const MAX_EDITS = 3;

function wordsOf(name: string): string[] {
  return name
    .replace(/(\p{Ll}|\p{N})(?=\p{Lu})|(\p{Lu})(?=\p{Lu}\p{Ll})/gu, "$1$2 ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}\p{M}]+/u)
    .filter((word) => word !== "");
}

/** Insertions, deletions, changes and swaps of neighbours, or infinity past `limit`. Fills only a band of the table. */
function edits(a: string, b: string, limit: number): number {
  const far = Number.POSITIVE_INFINITY;
  if (Math.abs(a.length - b.length) > limit) return far;
  // The cell for column j of row i is at j - i + limit.
  const width = 2 * limit + 1;
  let older: number[] = [];
  let above = Array.from({ length: width }, (_, cell) => (cell < limit ? far : cell - limit));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    let least = far;
    for (let cell = 0; cell < width; cell++) {
      const j = i + cell - limit;
      let cost = j === 0 ? i : far;
      if (j > 0 && j <= b.length) {
        const change = (above[cell] ?? far) + (a[i - 1] === b[j - 1] ? 0 : 1);
        const swap = i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (older[cell] ?? far) + 1 : far;
        cost = Math.min(change, swap, (above[cell + 1] ?? far) + 1, cell > 0 ? (row[cell - 1] ?? far) + 1 : far);
      }
      row.push(cost);
      least = Math.min(least, cost);
    }
    if (least > limit) return far;
    older = above;
    above = row;
  }
  const total = above[b.length - a.length + limit] ?? far;
  return total > limit ? far : total;
}

/** How many words one name adds to the other, or infinity unless it only adds, and at most doubles it. */
function addedWords(a: string[], b: string[]): number {
  const [fewer, more] = a.length < b.length ? [a, b] : [b, a];
  const added = more.length - fewer.length;
  const adds = added > 0 && added <= fewer.length && fewer.every((word) => more.includes(word));
  return adds ? added : Number.POSITIVE_INFINITY;
}

/**
 * The candidate that `name` most likely stands for, if any is close. From best to worst: the same but for case and
 * separators, the same words in another order, a few typos, a word more or less. Ties go to the first in code order.
 */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const words = wordsOf(name);
  if (words.length === 0) return undefined;
  const joined = words.join("");
  const sorted = words.toSorted().join("");
  const limit = Math.min(MAX_EDITS, Math.floor(joined.length / 3));

  let best: string | undefined;
  let bestCost = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    if (candidate === name) return candidate;
    if (candidate.length > MAX_NAME_LENGTH) continue;
    const others = wordsOf(candidate);
    const cost = Math.min(
      edits(joined, others.join(""), limit),
      words.length > 1 ? edits(sorted, others.toSorted().join(""), Math.min(limit, 1)) + 0.5 : Number.POSITIVE_INFINITY,
      addedWords(words, others) + 1.75,
    );
    if (cost < bestCost || (cost === bestCost && best !== undefined && candidate < best)) {
      best = candidate;
      bestCost = cost;
    }
  }
  return best;
}
