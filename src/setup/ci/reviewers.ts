import { unique } from "../../support/collections.ts";
import { UsageError } from "../../support/errors.ts";
import { quote } from "../../support/wording.ts";

export interface CiReviewer {
  name: string;
  /** At the version that the vendor tests run. */
  npmPackage: string;
  /** The variable that holds its key, and so the name of the secret. */
  secret: string;
}

export const CI_REVIEWERS: readonly CiReviewer[] = [
  { name: "claude", npmPackage: "@anthropic-ai/claude-code@2.1.358", secret: "ANTHROPIC_API_KEY" },
  { name: "codex", npmPackage: "@openai/codex@0.177.3", secret: "CODEX_API_KEY" },
  { name: "gemini", npmPackage: "@google/gemini-cli@0.72.0", secret: "GEMINI_API_KEY" },
];

export function parseCiReviewers(list: string): CiReviewer[] {
  return unique(list.split(",").map((name) => name.trim())).map((name) => {
    const reviewer = CI_REVIEWERS.find((each) => each.name === name);
    if (reviewer) return reviewer;
    throw new UsageError(`--reviewers names ${quote(name)}, which spar cannot install in CI.`, {
      hint: `Choose from ${CI_REVIEWERS.map((each) => each.name).join(", ")}, or leave out --reviewers so that authors review locally.`,
    });
  });
}
