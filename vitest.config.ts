import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const real = "test/**/*.real.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "quick",
          include: ["test/**/*.test.ts"],
          exclude: [real],
          // The default leaves one core idle, which is half of a small machine.
          maxWorkers: availableParallelism(),
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      // Real servers and weights: one model at a time.
      { test: { name: "real", include: [real], fileParallelism: false, testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
