import { findingReference } from "../formats/round-files.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import type { CarriedFrom, Decision, Evidence, Standpoint } from "../formats/schemas/round.ts";
import type { Stage } from "../formats/vocabulary.ts";
import { isCodeStage } from "../formats/vocabulary.ts";
import type { Commit } from "../git/commits.ts";
import type { Document } from "./documents.ts";

export interface EarlierFinding {
  /** The name of the round that found it. */
  round: string;
  finding: Finding;
  disposition?: LedgerLine;
  /** What a reviewer or the policy has since made of the disposition. */
  outcome?: string;
}

/** How a document under review changed outside the commits: hunks, or a sentence if there are none to show. */
export interface SubjectChange {
  name: string;
  text: string;
}

/** What reviewers are asked. With the project's policy and the diff, it is all that a packet is made of. */
export interface Brief {
  stage: Stage;
  base: Commit;
  head: Commit;
  criteria: readonly Document[];
  rules?: readonly Document[];
  subjects?: readonly Document[];
  subjectChanges?: readonly SubjectChange[];
  decisions?: readonly Decision[];
  standpoints?: readonly Standpoint[];
  questions?: readonly string[];
  /** spar's own words to the reviewer. They stand outside the fences, so nobody else's text belongs in them unfenced. */
  instructions?: readonly string[];
  earlierFindings?: readonly EarlierFinding[];
  evidence?: readonly Evidence[];
  /** What the author says that the change is for. It is no part of the packet's digest. */
  purpose?: string;
  /** The commit whose rule documents and lessons apply: the merge base. Without it none are looked for. */
  guidanceFrom?: string;
  lessons?: readonly string[];
  /** Where the branch starts, for a review that is to record the whole change from there. */
  branchStart?: string;
  /** Files of the change that the diff leaves out, because they are reviewed already or need no review. */
  settled?: Pick<CarriedFrom, "files" | "withdrawn">;
  /** The reviewer only judges the rejections in `earlierFindings`. */
  isAppeal?: boolean;
  /** Criterion ids that each need a verdict. */
  verdictsOn?: readonly string[];
  /** Set when the policy was pinned to a commit, so that a review under another policy is another packet. */
  policyDigest?: string;
}

/** The earlier findings that reviewers are asked for a verdict on. */
export function rechecksAskedOf({ stage, isAppeal, earlierFindings = [] }: Brief): EarlierFinding[] {
  return isAppeal || isCodeStage(stage) ? earlierFindings.filter(({ finding }) => finding.class === "defect") : [];
}

export function referenceOf({ round, finding }: EarlierFinding): string {
  return findingReference(round, finding.id);
}
