import { spawnSync } from "node:child_process";
import path from "node:path";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { flag } from "../options.ts";
import { findPackageRoot } from "../package-root.ts";

export const demoCommand = defineCommand({
  usage: "demo",
  summary: "Watch a real bug go from review to gate, in a temporary repository; it needs no model",
  options: (parser) => parser.options({ models: flag("Use your own reviewers, at your own cost") }),
  async run({ models }) {
    const script = path.join(findPackageRoot(), "examples/demo/demo.mjs");
    const { status } = spawnSync(process.execPath, [script, ...(models ? ["--models"] : [])], { stdio: "inherit" });
    return status ?? EXIT_CODES.bug;
  },
});
