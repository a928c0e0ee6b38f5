import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These only catch a hang, so they leave room for a slow machine; a hook may install a peer. */
const patience = { testTimeout: 180_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    // Many tests wait on a child process, so one more than there are cores keeps them busy.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    globalSetup: "test/support/bundle-server.ts",
    projects: [
      {
        test: {
          name: "unit",
          include: ["src/**/*.test.ts", "test/**/*.test.ts"],
          exclude: ["test/system/**"],
          // A worker keeps its modules, and the code compiled for them, from one file to the next.
          isolate: false,
          setupFiles: ["test/support/setup.ts"],
          ...patience,
        },
      },
      { test: { name: "system", include: ["test/system/**/*.test.ts"], ...patience } },
    ],
  },
});
