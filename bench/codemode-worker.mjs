// Runs in workerd.
import { DynamicWorkerExecutor } from "@cloudflare/codemode";

export default {
  async fetch(request, { LOADER, TOOLS }) {
    const { source, names } = await request.json();
    const tool = (name) => async (args) =>
      (await TOOLS.fetch("http://localhost/", { method: "POST", body: JSON.stringify({ name, args }) })).json();
    const fns = Object.fromEntries(names.map((name) => [name, tool(name)]));
    const executor = new DynamicWorkerExecutor({ loader: LOADER, timeout: 120_000 });
    return Response.json(await executor.execute(`async () => { ${source} }`, [{ name: "t", fns }]));
  },
};
