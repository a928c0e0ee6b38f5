// Runs the built command with this process's arguments, and then writes the code that V8 has compiled for it.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import threads from "node:worker_threads";

vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    if (options?.filename !== fileURLToPath(new URL("../dist/command.js", import.meta.url))) return;
    process.on("exit", () => writeFileSync(new URL("../dist/command.cache", import.meta.url), this.createCachedData()));
  }
};

// A thread that owns the process sets a flag of V8, which refuses code that was written under other flags.
threads.Worker = class extends threads.Worker {
  constructor(file, options) {
    super(file, { ...options, workerData: { ...options.workerData, ownsProcess: false } });
  }
};

await import("../dist/pawl.js");
