import type { Random } from "./random.ts";

/**
 * A concurrent program whose every argument depends on the order in which earlier calls settled, on the clock and on
 * the seed, so that a wrong replay cannot go unnoticed. It returns what it saw, and the receipts of its writes.
 */
export function generateProgram(random: Random): string {
  let names = 0;
  const call = (tool: string): string => `call("${tool}", ${++names})`;
  const several = (depth: number): string =>
    Array.from({ length: 2 + random.below(2) }, () => part(depth - 1)).join(", ");
  const leaf = (): string =>
    random.chance(0.15)
      ? `sleep(${1 + random.below(20)})`
      : call(random.pick(["read", "read", "broken", "write", "write", "append", "put", "gated"]));
  const part = (depth: number): string => {
    if (depth === 0) return leaf();
    return random.pick([
      () => `Promise.all([${several(depth)}])`,
      () => `Promise.race([${several(depth)}])`,
      () => `${part(depth - 1)}.then(() => ${part(depth - 1)})`,
      () => `Promise.all([0, 1].map(async () => { await ${leaf()}; return ${leaf()} }))`,
    ])();
  };
  return `
    const seen = [], receipts = [];
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)).then(() => seen.push("slept " + ms));
    async function call(tool, name) {
      try {
        const answer = await w[tool]({ name, after: seen.join(), at: Date.now(), dice: Math.random() });
        if (answer.receipt) receipts.push(answer.receipt);
        seen.push(name + "=" + (answer.reading ?? "done"));
      } catch (error) {
        seen.push(name + "!" + error.code);
      }
      console.log(seen.length);
    }
    await ${part(2)};
    await ${part(1)};
    return { seen, receipts };`;
}
