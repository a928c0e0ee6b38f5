// Tools whose effects are lines in ledger.txt beside this module, so a test can count them from outside.
import { appendFileSync } from "node:fs";

function record(line) {
  appendFileSync(new URL("ledger.txt", import.meta.url), `${line}\n`);
}

export default {
  balance: { readOnly: true, run: () => 100 },
  echo: { readOnly: true, run: (args) => args },
  noisy: {
    readOnly: true,
    run() {
      console.log("noise from a tool \u001b[2J");
      setInterval(() => {}, 1000);
      return "quiet";
    },
  },
  stray: {
    readOnly: true,
    run: () =>
      new Promise(() => {
        setImmediate(() => {
          throw new Error("thrown from a callback");
        });
      }),
  },
  wait: {
    readOnly: true,
    run: (_args, { signal }) =>
      new Promise((_resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        console.error("waiting");
      }),
  },
  transfer: {
    run({ amount }) {
      record(`transfer ${amount}`);
      return { sent: amount };
    },
  },
  /** Takes effect and never answers. */
  hang: {
    run() {
      record("hang");
      console.error("hanging");
      return new Promise(() => {});
    },
  },
};
