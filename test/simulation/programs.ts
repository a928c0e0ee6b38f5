import type { Random } from "./random.ts";

/**
 * A concurrent program whose every argument depends on the order in which earlier calls settled, on the clock and on
 * the seed, so that a wrong replay cannot go unnoticed. It returns what it saw, and the receipts of its writes.
 * Only `write` has arguments that a repair can match. With the input "fail" it throws halfway.
 */
export function generateProgram(random: Random): string {
  let names = 0;
  const call = (tool: string): string => `call("${tool}", "${++names}." + branch)`;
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
      () => `codemode.step("step", () => ${part(depth - 1)})`,
      () => `Promise.race([${several(depth)}])`,
      () => `${part(depth - 1)}.then(() => ${part(depth - 1)})`,
      () => `Promise.all([0, 1].map(async (branch) => { await ${leaf()}; return ${leaf()} }))`,
    ])();
  };
  return `
    const seen = [], receipts = [], branch = 0;
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)).then(() => seen.push("slept " + ms));
    async function call(tool, name) {
      try {
        const args = tool === "write" ? { name } : { name, after: seen.join(), at: Date.now(), dice: Math.random() };
        const answer = await w[tool](args);
        if (answer.receipt) receipts.push(answer.receipt);
        seen.push(name + "=" + (answer.reading ?? answer.padding?.length ?? "done"));
      } catch (error) {
        seen.push(name + "!" + error.code);
      }
      console.log(seen.length);
    }
    await ${part(2)};
    ${random.chance(0.12) ? `await ${call("large")};` : ""}
    if (input === "fail") throw new Error("halfway");
    await ${part(1)};
    return { seen, receipts };`;
}
