import type { ConfigOverrides } from "../../config/applied-config.ts";
import { loadProject } from "../../config/load-project.ts";
import { findRepository, openRepository } from "../../git/repository.ts";
import { loadConfig } from "../../reviewers/load-config.ts";
import { defineCommand } from "../command.ts";
import { parseAssignment, REPO_OPTION, text, texts } from "../options.ts";

export const REVIEWER_OPTIONS = {
  reviewers: text("Comma-separated reviewers for this run"),
  model: texts("NAME=MODEL: a reviewer's model, unless the user's file fixes it"),
  effort: texts("NAME=EFFORT: a reviewer's effort, unless the user's file fixes it"),
};

export function reviewerOverrides(args: { reviewers?: string; model?: string[]; effort?: string[] }): ConfigOverrides {
  const choices = (["model", "effort"] as const).flatMap((key) =>
    (args[key] ?? [])
      .map((assignment) => parseAssignment(assignment, `--${key}`))
      .map(([reviewer, value]) => ({ reviewer, key, value })),
  );
  return { reviewers: args.reviewers?.split(","), choices };
}

export const configCommand = defineCommand({
  usage: "config",
  summary: "Print the configuration that applies, as JSON",
  examples: [["spar config --reviewers codex", "See what a run with only codex would use"]],
  options: (parser) => parser.options({ ...REVIEWER_OPTIONS, repo: REPO_OPTION }),
  async run(args, { host, stdout }) {
    const overrides = reviewerOverrides(args);
    const repo = await (args.repo === undefined ? findRepository(host) : openRepository(host, args.repo));
    stdout.json(loadConfig(await loadProject("root" in repo ? repo : undefined), host, overrides));
  },
});
