import type { SearchHit, SearchResults } from "../api/catalog.ts";
import { type Offer, objectOf, offer } from "./offer.ts";
import type { Reach } from "./reach.ts";
import { textReply } from "./reply.ts";
import { clip, firstLines, oneLine, tokensOf } from "./tokens.ts";

const DEFAULT_HITS = 8;
const MAX_DESCRIBE_LENGTH = 12_000;
const LEAST_DESCRIBE_LENGTH = 500;
const ASKS = { never: "", sometimes: " [may ask approval]", always: " [asks approval]" };

function hitText({ kind, path, description, signature, asks }: SearchHit): string {
  const comment = `${kind === "tool" ? "" : ` ${path}`}${ASKS[asks]} ${oneLine(description, 50)}`.trimEnd();
  return `${comment && `//${comment}\n`}${clip(signature, 200)}`;
}

function resultsText({ results, total, unavailable = [] }: SearchResults, budget: number): string {
  const missing = unavailable.map(({ connector, message }) => oneLine(`Not searched: ${connector}. ${message}`, 50));
  const notes = firstLines(missing, budget / 4);
  const hits = firstLines(results.map(hitText), budget - tokensOf(notes.join("\n")) - 30);
  if (total === 0) return ["Nothing matches. Try other words, or describe a connector.", ...notes].join("\n");
  return [...hits, ...(total > hits.length ? [`The best ${hits.length} of ${total} matches.`] : []), ...notes].join(
    "\n",
  );
}

/** Asks for less until it fits, since declarations that are cut anywhere would not be whole. */
async function describeWithin(reach: Reach, path: string): Promise<string> {
  const { runtime, budget } = reach;
  const viewer = await reach.viewer();
  for (
    let maxLength = Math.min(MAX_DESCRIBE_LENGTH, Math.floor(budget * 3));
    ;
    maxLength = Math.floor(maxLength / 1.5)
  ) {
    const { text } = await runtime.describe(path, { ...viewer, maxLength });
    if (tokensOf(text) <= budget || maxLength / 1.5 < LEAST_DESCRIBE_LENGTH) return clip(text, budget);
  }
}

export function catalogOffers(reach: Reach): Offer[] {
  return [
    offer<{ query: string; limit?: number }>(
      {
        name: "search",
        description:
          "Find tools and saved snippets for run_code, by a few words on what they do. Gives their signatures, best first.",
        inputSchema: objectOf({ query: { type: "string" }, limit: { type: "integer", minimum: 1, maximum: 50 } }, [
          "query",
        ]),
        readOnly: true,
      },
      async ({ query, limit = DEFAULT_HITS }) =>
        textReply(resultsText(await reach.runtime.search(query, { ...(await reach.viewer()), limit }), reach.budget)),
    ),
    offer<{ path: string }>(
      {
        name: "describe",
        description:
          'Get the TypeScript types and documentation of "connector.tool", "connector" (with its instructions), "connector#Type", "snippet:NAME", "skill:NAME" or "codemode" (the built-ins).',
        inputSchema: objectOf({ path: { type: "string" } }, ["path"]),
        readOnly: true,
      },
      async ({ path }) => textReply(await describeWithin(reach, path)),
    ),
  ];
}
