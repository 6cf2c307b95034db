import type { ConfigOverrides } from "../../config/applied-config.ts";
import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Decision, Evidence, Standpoint } from "../../formats/schemas/round.ts";
import type { Stage } from "../../formats/vocabulary.ts";
import type { WaiverTerms } from "../../gate/waivers.ts";
import type { SnapshotKind } from "../../git/snapshot.ts";

/** The flags of `spar run`. Everything has a default. Paths are relative to the working directory. */
export interface RunRequest extends ConfigOverrides {
  repo?: string;
  series?: string;
  out?: string;
  stage?: Stage;
  base?: string;
  head?: string;
  snapshot?: SnapshotKind;
  policyFrom?: string;
  criteria?: readonly string[];
  rules?: readonly string[];
  subjects?: readonly string[];
  questions?: readonly string[];
  decisions?: readonly Decision[];
  standpoints?: readonly Standpoint[];
  label?: string;
  purpose?: string;
  purposeFile?: string;
  dryRun?: boolean;
  /** For CI, where a waiver runs the check again: whoever is waived for the packet on these terms is not started. */
  waiverTerms?: WaiverTerms;

  // For the loops:
  /** The first round on new work. If the gate was complete before it, the code cap counts from here. */
  opensWork?: boolean;
  evidence?: readonly Evidence[];
  verdictsOn?: readonly string[];
  /** Runs these in place of the configured reviewers. Like --reviewers, it never shrinks what the gate requires. */
  reviewerConfigs?: readonly ReviewerConfig[];
}
