// One measurement in a process of its own: `parse FILE`, or `call FILE HOME TOOL`. Prints { ms, peakMb }.
import { readFileSync } from "node:fs";

const [mode, spec, home, tool] = process.argv.slice(2);

/** @param {() => unknown} work */
async function report(work) {
  const start = performance.now();
  await work();
  console.log(JSON.stringify({ ms: performance.now() - start, peakMb: process.resourceUsage().maxRSS / 1024 }));
}

if (mode === "parse") {
  const text = readFileSync(spec, "utf8");
  await report(() => JSON.parse(text));
} else {
  const { createRuntime } = await import("../dist/index.js");
  const answer = Response.json({ ok: true });
  const api = { spec, baseUrl: "http://127.0.0.1", trust: true, fetch: async () => answer };
  const runtime = await createRuntime({ home, openapi: { api } });
  await runtime.run("return 1;");
  await report(async () => {
    const { result, error } = await runtime.run(`return await api[${JSON.stringify(tool)}]({});`);
    if (result?.ok !== true) throw new Error(`The call failed: ${JSON.stringify(error)}`);
  });
  await runtime.close();
}
