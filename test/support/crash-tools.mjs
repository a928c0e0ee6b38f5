// Tools that end or freeze their own process at a chosen moment, once. Their effects are lines in ledger.txt.
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const beside = (name) => new URL(name, import.meta.url);
const record = (line) => appendFileSync(beside("ledger.txt"), `${line}\n`);

function strikeOnce(signal) {
  if (!signal || existsSync(beside("struck"))) return;
  writeFileSync(beside("struck"), "");
  console.error("striking");
  process.kill(process.pid, signal);
}

export default {
  read: {
    readOnly: true,
    async run({ signal }) {
      // A read starts before an earlier write's outcome is flushed. The flush's timer comes before this one.
      await delay(50);
      return strikeOnce(signal) ?? "read";
    },
  },
  pay: {
    run({ name, signal }) {
      record(name);
      console.error(`paid ${name};`);
      strikeOnce(signal);
      return name;
    },
  },
  put: {
    idempotent: true,
    run({ signal }, { idempotencyKey }) {
      record(idempotencyKey);
      strikeOnce(signal);
      return "put";
    },
  },
  poison: { idempotent: true, run: () => process.kill(process.pid, "SIGKILL") },
};
