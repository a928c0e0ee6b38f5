// node host.mjs FOLDER OPTIONS [TOOL…]: uses the MCP connector bundled in FOLDER, as a short-lived process does.
// It lists the tools, calls those named (giving up at the first progress), closes, and does not call exit.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, options, ...tools] = process.argv.slice(2);
const { createMcpConnector } = await import(pathToFileURL(join(folder, "connector.mjs")).href);
const file = (namespace, key) => join(folder, `${namespace}-${key}`);
const cache = {
  getDocument: async (...at) => (existsSync(file(...at)) ? { value: readFileSync(file(...at), "utf8") } : undefined),
  putDocument: async (namespace, key, value) => writeFileSync(file(namespace, key), value),
};

const connector = createMcpConnector("t", JSON.parse(options), { cache });
console.log((await connector.list({})).tools.map(({ name }) => name).join(" "));
for (const tool of tools) {
  const controller = new AbortController();
  const context = { signal: controller.signal, progress: () => controller.abort() };
  console.log(await connector.call(tool, {}, context).catch((error) => error.code));
}
await connector.close();
