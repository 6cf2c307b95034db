import type { VerifyRequest } from "../../../ci/verify.ts";
import type { WaiverTerms } from "../../../gate/waivers.ts";
import { UsageError } from "../../../support/errors.ts";
import type { Environment } from "../../../support/host.ts";
import { parseCount } from "../../options.ts";
import { parseRequired } from "../sharing-options.ts";

const MODES = ["verify", "review", "collect", "respond"] as const;

/** The inputs of action.yml. A text that was not given is empty. */
export interface ActionInputs {
  mode: (typeof MODES)[number];
  reviewers: string;
  rounds: string;
  demands: Pick<VerifyRequest, "require" | "isRequireWaivable" | "minReviewers" | "allowDegraded" | "allowedSigners">;
  comment: boolean;
  threads: number;
  workflow: string;
  token: string;
}

export function readInputs(env: Environment): ActionInputs {
  const text = (name: string) => env[`SPAR_INPUT_${name.toUpperCase().replace("-", "_")}`]?.trim() ?? "";
  function oneOf<Choice extends string>(name: string, choices: readonly Choice[]): Choice {
    const choice = choices.find((each) => each === text(name));
    if (choice) return choice;
    throw new UsageError(`The input ${name} must be one of: ${choices.join(", ")}`);
  }
  const isOn = (name: string) => oneOf(name, ["true", "false"]) === "true";
  const count = (name: string) => (text(name) ? parseCount(text(name), `The input ${name}`) : undefined);
  const mode = oneOf("mode", MODES);
  if (mode === "collect" && !(text("rounds") && text("require")))
    throw new UsageError("The mode collect needs the inputs rounds and require.");
  return {
    mode,
    reviewers: text("reviewers"),
    rounds: text("rounds"),
    demands: {
      require: text("require") ? parseRequired(text("require")) : undefined,
      // A matrix has to name all its reviewers there, so it could otherwise never go on without one.
      isRequireWaivable: mode === "collect",
      minReviewers: count("min-reviewers"),
      allowDegraded: isOn("allow-degraded"),
      allowedSigners: text("allowed-signers") || undefined,
    },
    comment: isOn("comment"),
    threads: text("threads") === "0" ? 0 : (count("threads") ?? 0),
    workflow: text("workflow"),
    token: text("token"),
  };
}

/** One job of a matrix leaves its round for the job that collects, and neither pushes nor verifies. */
export function isMatrixJob({ mode, rounds }: ActionInputs): boolean {
  return mode === "review" && rounds !== "";
}

/** The waivers that this job goes on with. A matrix accepts only a comment's, because that one also lifts `require`. */
export function waiverTermsOf(inputs: ActionInputs): WaiverTerms {
  const { require, isRequireWaivable, minReviewers } = inputs.demands;
  return isRequireWaivable
    ? { minReviewers, needsComment: true }
    : { require, minReviewers, needsComment: isMatrixJob(inputs) };
}
