import { readFileSync } from "node:fs";
import { createProject } from "./project.ts";

/** A project whose connector `shop` is the tools of shop-tools.mjs. */
export function createShop(config: object = {}) {
  const project = createProject({ tools: { shop: "./shop.mjs" }, ...config });
  project.write("shop.mjs", readFileSync(new URL("shop-tools.mjs", import.meta.url)));
  return {
    ...project,
    /** Runs a program, and gives its execution's id. */
    run: async (code: string, ...flags: string[]): Promise<string> =>
      (await project.json("run", "-e", code, ...flags)).value.id,
  };
}

/** A program that orders these items, one after another. */
export function orders(...items: string[]): string {
  return items.map((item) => `await shop.order({ item: "${item}" });`).join("\n");
}
