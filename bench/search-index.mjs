// The search index is no export of the package, so it is bundled from the source for those who measure it.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** @returns {Promise<typeof import("../src/catalog/search/search-index.ts")>} */
export async function loadSearchIndex() {
  const entry = fileURLToPath(new URL("../src/catalog/search/search-index.ts", import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: "esm", write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}
