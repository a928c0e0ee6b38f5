import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const patience = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    // Many tests wait on a child process, so one more than there are cores keeps them busy.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    projects: [
      {
        test: {
          name: "unit",
          include: ["src/**/*.test.ts", "test/**/*.test.ts"],
          exclude: ["test/system/**"],
          ...patience,
        },
      },
      { test: { name: "system", include: ["test/system/**/*.test.ts"], ...patience } },
    ],
  },
});
