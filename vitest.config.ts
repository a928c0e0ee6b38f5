import { defineConfig } from "vitest/config";

const patience = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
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
