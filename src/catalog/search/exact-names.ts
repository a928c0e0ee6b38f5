import { MAX_NAME_LENGTH, type SearchFields } from "./fields.ts";
import { nameKey } from "./words.ts";

const CANDIDATE = /[\p{L}\p{N}][\p{L}\p{N}\p{M}_./:-]*/gu;
/** What no ordinary word has: a separator or a capital inside it. */
const WRITTEN_AS_NAME = /[\p{L}\p{N}][_./:]+[\p{L}\p{N}]|\p{Ll}\p{Lu}|^\p{Ll}+(-[\p{Ll}\p{N}]+)+$/u;

/**
 * Makes the function that finds the documents which a query names, as `tool` or `connector.tool`. It gives each a rank
 * from 1 up: higher for the very spelling, and for a name with its connector.
 */
export function createNameFinder(sources: readonly SearchFields[]): (query: string) => Map<number, number> {
  const byKey = new Map<string, { id: number; spelling: string; rank: number }[]>();
  const connectorKeys = new Map<string, string>();
  const add = (key: string, id: number, spelling: string, rank: number): void => {
    const holders = byKey.get(key) ?? [];
    holders.push({ id, spelling, rank });
    byKey.set(key, holders);
  };
  sources.forEach(({ connector, name }, id) => {
    const key = nameKey(name.slice(0, MAX_NAME_LENGTH));
    const connectorKey = connectorKeys.get(connector) ?? nameKey(connector.slice(0, MAX_NAME_LENGTH));
    connectorKeys.set(connector, connectorKey);
    if (key === "") return;
    add(key, id, name, 1);
    if (connectorKey !== "") add(connectorKey + key, id, `${connector}.${name}`, 3);
  });

  return (query) => {
    const ranks = new Map<number, number>();
    const candidates = [...new Set(query.match(CANDIDATE))];
    const isList = candidates.every((candidate) => byKey.has(nameKey(candidate)));
    // In a sentence, `search` is a word and `GitHub` a brand, even where a tool has that name.
    const named = candidates.filter((text) => WRITTEN_AS_NAME.test(text) && (isList || /^\P{Lu}|[_./:]./u.test(text)));
    const whole = query.trim();
    for (const text of [whole, ...(isList && !byKey.has(nameKey(whole)) ? candidates : named)]) {
      for (const { id, spelling, rank } of byKey.get(nameKey(text)) ?? []) {
        ranks.set(id, Math.max(ranks.get(id) ?? 0, rank + (spelling === text ? 1 : 0)));
      }
    }
    return ranks;
  };
}
