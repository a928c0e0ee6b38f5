// Search over a large catalog. $PAWL_BENCH_DATA names a folder that holds mcp-tools/toolsdk/packages-list.json, from
// the ToolSDK registry of MCP servers. Without it the catalog is generated.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import MiniSearch from "minisearch";
import { measure } from "../measure.mjs";
import { loadSearchIndex } from "../search-index.mjs";

const LIMIT = 10;
const QUERIES = {
  keywords: ["send email", "create issue", "list files", "search messages", "delete branch", "get_user", "weather"],
  sentences: [
    "please create a new invoice for a customer",
    "find the open issues in my repository and add a comment to each",
    "what is the weather forecast for Lisbon tomorrow?",
    "upload a file to the shared folder and send the link to the channel",
  ],
};

/** @param {string} data */
function readTools(data) {
  const text = readFileSync(join(data, "mcp-tools/toolsdk/packages-list.json"), "utf8");
  return Object.entries(JSON.parse(text.replace(/^\uFEFF/, ""))).flatMap(([connector, { tools = {} }]) =>
    Object.entries(tools).map(([name, { description }]) => ({ connector, name, description: description ?? "" })),
  );
}

/** Words are drawn by Zipf's law, as in real text, and those of the queries are spread among the commonest. */
function generateTools() {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const letter = () => String.fromCharCode(97 + random() * 26);
  const words = Array.from({ length: 12_000 }, () => Array.from({ length: 4 + random() * 6 }, letter).join(""));
  const asked = new Set(
    Object.values(QUERIES)
      .join(" ")
      .match(/[a-z]+/g),
  );
  for (const [at, word] of [...asked].sort((a, b) => a.length - b.length).entries()) words[at * 3] = word;
  const draw = (length) => Array.from({ length }, () => words[Math.floor(words.length ** random()) - 1]);
  return Array.from({ length: 8010 }, (_, id) => ({
    connector: `server${id % 814}`,
    name: draw(3).join("_"),
    description: draw(5 + random() * 40).join(" "),
  }));
}

/** @type {import("../main.mjs").Group} */
export default async () => {
  const { createSearchIndex } = await loadSearchIndex();
  const data = process.env.PAWL_BENCH_DATA;
  const tools = (data ? readTools(data) : generateTools()).map((tool, id) => ({ id, ...tool }));
  const catalog = `${tools.length.toLocaleString("en")} ${data ? "real" : "generated"} tools`;
  const openPawl = () => {
    const index = createSearchIndex(tools, (tool) => tool);
    return (query) => index.search(query, { limit: LIMIT }).items;
  };
  const openPeer = () => {
    const index = new MiniSearch({ fields: ["name", "description"] });
    index.addAll(tools);
    return (query) => index.search(query).slice(0, LIMIT);
  };
  const compare = async (name, queries, pawl, peer, rounds) => {
    const contender = (search) => ({ run: () => queries.every((query) => search(query).length > 0), expected: true });
    const times = await measure({ pawl: contender(pawl), peer: contender(peer) }, { rounds, warmUp: rounds >> 1 });
    const [ms, againstMs] = [times.pawl / queries.length, times.peer / queries.length];
    return { name: `${name}, ${catalog}`, ms, against: "minisearch", againstMs, target: 1 };
  };
  const [pawl, peer] = [openPawl(), openPeer()];
  const afresh = (open) => (query) => open()(query);
  return [
    await compare("keywords", QUERIES.keywords, pawl, peer, 41),
    await compare("a sentence", QUERIES.sentences, pawl, peer, 41),
    await compare("index and search once", QUERIES.sentences.slice(0, 1), afresh(openPawl), afresh(openPeer), 5),
  ];
};
