// The soak's local tools. `leak` stands for a fault in the gateway, to show that the census finds one.
import { spawn } from "node:child_process";
import { openSync } from "node:fs";

const kept = [];

export default {
  write: { run: ({ n }) => n },
  leak: {
    readOnly: true,
    run({ times }) {
      for (let count = 0; count < times; count++) {
        kept.push(new Array(1000).fill(count), Buffer.alloc(10_000), new Promise(() => {}), () => count);
        if (count % 50 > 0) continue;
        setInterval(() => {}, 60_000).unref();
        process.setMaxListeners(0).on("exit", () => {});
        openSync(new URL(import.meta.url), "r");
        if (count % 500 === 0) spawn("cat", { stdio: ["pipe", "ignore", "ignore"] });
      }
    },
  },
};
