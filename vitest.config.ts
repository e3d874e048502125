import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import "./scripts/build-report-page.mjs";

const src = fileURLToPath(new URL("./src", import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^rollgrade$/, replacement: `${src}/index.ts` },
      { find: /^rollgrade\/(.+)$/, replacement: `${src}/$1/index.ts` },
    ],
  },
  test: {
    maxWorkers: "100%",
    globalSetup: "scripts/bundle-cli.ts",
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/integration/**"],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        extends: true,
        test: {
          name: "integration",
          include: ["test/integration/**/*.test.ts"],
          testTimeout: 1_200_000,
          hookTimeout: 1_200_000,
        },
      },
    ],
  },
});
