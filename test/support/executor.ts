import { createWorkerExecutor } from "../../src/sandbox/worker-executor.ts";

/** For tests that need a sandbox and are not about its start or end. Idle, it keeps no process alive. */
export const sharedExecutor = createWorkerExecutor();
