// A small incur program. `note` is told of each effect.
import { Cli, z } from "incur";

const read = { annotations: { readOnlyHint: true } };

/** @param {{ discovery?: "direct" | "progressive", note?: (line: string) => void }} options */
export function createShop({ discovery, note = () => {} }) {
  const refunds = Cli.create("refund").command("create", {
    description: "Refund an order",
    args: z.object({ order: z.string().describe("The order's id") }),
    options: z.object({ cents: z.number().default(100), meta: z.object({ by: z.string() }).optional() }),
    output: z.object({ order: z.string(), cents: z.number(), by: z.string().optional() }),
    examples: [{ args: { order: "o1" }, options: { cents: 250 } }],
    mcp: { annotations: { destructiveHint: true, idempotentHint: true } },
    run({ args, options }) {
      note(`refund ${args.order}`);
      return { order: args.order, cents: options.cents, by: options.meta?.by };
    },
  });
  const cli = Cli.create("shop", { mcp: { instructions: "Amounts are in cents.", tools: { discovery } } })
    .command(Cli.create("order").command(refunds))
    .command("echo", {
      args: z.object({ text: z.string() }),
      output: z.string(),
      mcp: read,
      run: ({ args, ok }) => ok(args.text, { cta: { commands: ["count"] } }),
    })
    .command("env", { mcp: read, run: () => ({ key: process.env.SHOP_KEY, token: process.env.PAWL_TOKEN }) })
    .command("count", {
      async *run() {
        yield* [1, 2];
      },
    })
    .command("refuse", { run: ({ error }) => error({ code: "CLOSED", message: "The shop is closed" }) })
    .command("hang", { run: () => new Promise(() => note("hang")) })
    .command("die", {
      run() {
        note("die");
        process.kill(process.pid, "SIGKILL");
      },
    })
    .command("misfit", { output: z.object({ n: z.number() }), run: () => ({ n: "one" }) })
    .command("hidden", { mcp: false, run: () => note("hidden") });
  for (let shelf = 0; shelf < 25; shelf++) cli.command(`shelf${shelf}`, { run: () => shelf });
  return cli;
}
