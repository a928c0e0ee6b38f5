// @cloudflare/codemode in a local workerd. A program runs in a V8 isolate of its own, and each of its calls comes back
// to a tool in this process, as it does with the other contenders.
import { fileURLToPath } from "node:url";

/**
 * @param {import("./main.mjs").Context} context
 * @param {import("./sandboxes.mjs").Tools} tools
 * @returns {Promise<import("./sandboxes.mjs").Sandbox>}
 */
export async function openCodemode({ defer }, tools) {
  const { Miniflare, Response } = await import("miniflare");
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("codemode-worker.mjs", import.meta.url))],
    bundle: true,
    write: false,
    format: "esm",
    external: ["cloudflare:*"],
  });
  const miniflare = new Miniflare({
    modules: true,
    script: outputFiles[0].text,
    compatibilityDate: "2026-04-01",
    compatibilityFlags: ["nodejs_compat"],
    // Otherwise it fetches a sample of request properties from the internet.
    cf: false,
    host: "127.0.0.1",
    workerLoaders: { LOADER: {} },
    serviceBindings: {
      async TOOLS(request) {
        const { name, args } = await request.json();
        return Response.json((await tools[name].run(args)) ?? null);
      },
    },
  });
  defer(() => miniflare.dispose());
  return async (source) => {
    const body = JSON.stringify({ source, names: Object.keys(tools) });
    const response = await miniflare.dispatchFetch("http://localhost/", { method: "POST", body });
    const { result, error } = await response.json();
    if (error) throw new Error(`codemode failed: ${error}`);
    return result;
  };
}
