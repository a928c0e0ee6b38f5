// Each write is a line in ledger.txt in the working folder: "RUN STEP PID". No process of Pawl's ever reads it.
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Waits until there is a file of this name, for every process or for this one. */
async function released(name) {
  while (!existsSync(name) && !existsSync(`${name}.${process.pid}`)) await sleep(20);
}

async function write({ run, step, ms = 0, hold }) {
  await sleep(ms);
  appendFileSync("ledger.txt", `${run} ${step} ${process.pid}\n`);
  await (hold ? released(hold) : sleep(ms));
  return process.pid;
}

export default {
  note: { run: write },
  pay: { run: write },
  look: {
    readOnly: true,
    async run({ ms = 0, hold }) {
      if (hold) appendFileSync("looks.txt", `${hold} 0 ${process.pid}\n`);
      await (hold ? released(hold) : sleep(ms));
      return process.pid;
    },
  },
};
