// Tools that can be undone, and that use all of a call's context. Their effects are lines in ledger.txt.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const beside = (name) => new URL(name, import.meta.url);
const record = (line) => appendFileSync(beside("ledger.txt"), `${line}\n`);

export default {
  order: {
    input: { type: "object", properties: { item: { type: "string" } }, required: ["item"] },
    run({ item }) {
      record(`order ${item}`);
      return { id: `id-${item}` };
    },
    /** A file named after the item makes this misbehave, once. */
    async revert({ item }, { id }) {
      const told = (fault) => existsSync(beside(`${fault}-${item}`)) && !rmSync(beside(`${fault}-${item}`));
      if (told("refuse")) throw new Error("the shop is closed");
      record(`cancel ${id}`);
      if (!told("hang")) return;
      console.error("hanging");
      await new Promise(() => {});
    },
  },
  mail: { run: ({ to }) => record(`mail ${to}`) },
  build: { stale: true, run: () => record("build") },
  /** Goes on once a file named "gate" exists. */
  report: {
    readOnly: true,
    async run({ gated }, { chunk, deferContext, saveArtifact }) {
      chunk("first line\n", "stdout");
      while (gated && !existsSync(beside("gate"))) await setTimeout(20);
      chunk("second \u001b[2J line\n", "stdout");
      deferContext("Prices exclude tax.");
      saveArtifact("logo", new Uint8Array([0, 255, 10, 27]));
      return "reported";
    },
  },
  catalogue: {
    readOnly: true,
    run: ({ rows }) => ({ rows: Array.from({ length: rows }, (_, n) => ({ n, text: "x".repeat(100) })) }),
  },
};
