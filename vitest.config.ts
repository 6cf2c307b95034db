import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// These need programs that their own scripts install, so `npm test` leaves them out.
const SUITES = { SPAR_TEST_VENDORS: "test/vendors/**/*.test.ts", SPAR_TEST_GITEA: "test/forge/**/*.test.ts" };
const chosen = Object.entries(SUITES).find(([variable]) => process.env[variable])?.[1];

export default defineConfig({
  test: {
    include: [chosen ?? "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(chosen ? [] : Object.values(SUITES))],
    globalSetup: "test/helpers/global-setup.ts",
    setupFiles: "test/helpers/setup.ts",
    // Most tests wait for child processes and share no module state, so workers can be many and reused.
    isolate: false,
    // Starting a process copies the page tables of its parent, so a small heap makes every git call cheaper.
    execArgv: ["--max-semi-space-size=1"],
    maxWorkers: availableParallelism() + 2,
    // Only to end a hang. The tests that crash a run at every step take minutes on a busy machine.
    testTimeout: 600_000,
    hookTimeout: 120_000,
  },
});
