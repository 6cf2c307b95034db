import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const vendors = "test/vendors/**/*.test.ts";
const testsVendors = process.env.SPAR_TEST_VENDORS === "1";

export default defineConfig({
  test: {
    include: [testsVendors ? vendors : "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(testsVendors ? [] : [vendors])],
    globalSetup: "test/helpers/global-setup.ts",
    setupFiles: "test/helpers/setup.ts",
    // Most tests wait for child processes and share no module state, so workers can be many and reused.
    isolate: false,
    // Starting a process copies the page tables of its parent, so a small heap makes every git call cheaper.
    execArgv: ["--max-semi-space-size=1"],
    maxWorkers: availableParallelism() + 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
