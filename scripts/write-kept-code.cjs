// With `node --require`, has each thread of the command write V8's code for its script, just before the exit.
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const vm = require("node:vm");
const threads = require("node:worker_threads");

let write;
vm.Script = class extends vm.Script {
  constructor(source, options) {
    super(source, options);
    write ??= () => writeFileSync(`${options.filename}.v8`, this.createCachedData());
  }
};

if (threads.isMainThread) {
  let worker;
  threads.Worker = class extends threads.Worker {
    constructor(file, options) {
      // A thread that owns the process sets a flag of V8, which refuses code that was written under other flags.
      const workerData = { ...options.workerData, ownsProcess: false };
      super(file, { ...options, workerData, execArgv: ["--require", __filename] });
      worker = this;
    }
  };
  const { exit } = process;
  process.exit = async (status) => {
    write();
    worker.postMessage("write");
    await once(worker, "message");
    exit(status);
  };
} else {
  threads.parentPort.once("message", () => {
    write();
    threads.parentPort.postMessage("written");
  });
}
