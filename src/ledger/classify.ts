import type { Finding } from "../formats/schemas/findings.ts";
import type { LedgerLine } from "../formats/schemas/ledger.ts";
import type { ReportedFinding } from "../formats/schemas/result.ts";
import { timestamp } from "../support/time.ts";
import { type ConfirmedFacts, decideClass } from "./classes.ts";
import { assignGroups } from "./groups.ts";
import { type ConfirmedLink, confirmLink, type LinkTargets } from "./links.ts";
import { type Places, readLocation } from "./locations.ts";
import type { RecordedRound } from "./series.ts";

export interface ClassifyContext {
  places: Places;
  links: LinkTargets;
  isCheckPath(path: string): boolean;
}

/** Gives a reviewer's findings their ids and, for good, their classes. The ids go on after `numbered` earlier ones. */
export function classifyFindings(
  reviewer: string,
  reported: readonly ReportedFinding[],
  context: ClassifyContext,
  numbered = 0,
): Finding[] {
  return reported.map(({ id, ...claim }, index) => {
    const { location, path } = readLocation(claim.location, context.places);
    const link = confirmLink(claim, context.links);
    const inCheckPaths = Boolean(path && context.isCheckPath(path));
    const place = path === undefined ? "unreadable" : inCheckPaths ? "check-path" : "elsewhere";
    return {
      id: `${reviewer}-F${numbered + index + 1}`,
      reviewer,
      reviewer_id: id,
      ...decideClass(claim, { place, link: judgeLink(claim, link, context) }),
      ...claim,
      location,
      claimed_location: location === claim.location ? undefined : claim.location,
      path: path ?? "",
      in_check_paths: inCheckPaths,
      location_unreadable: path === undefined,
      link_kind: link ? claim.link_kind : "none",
      link: link ? claim.link : "",
      claimed_link_kind: claim.link_kind,
      claimed_link: claim.link,
      smallest_fix: claim.smallest_fix ?? "",
    };
  });
}

/** Readies a round's classified findings for the record: groups them, and adds the automatic lines to its ledger. */
export function finaliseFindings(
  findings: readonly Finding[],
  ledger: readonly LedgerLine[] = [],
): Pick<RecordedRound, "findings" | "ledger"> {
  const decided = new Set(ledger.map(({ finding }) => finding));
  const deferrals = automaticDeferrals(
    findings.filter(({ id }) => !decided.has(id)),
    timestamp(),
  );
  return { findings: assignGroups(findings), ledger: [...ledger, ...deferrals] };
}

/** Hardening with a readable location needs nobody's attention. */
function automaticDeferrals(findings: readonly Finding[], now: string): LedgerLine[] {
  return findings
    .filter((finding) => finding.class === "hardening" && !finding.location_unreadable)
    .map(({ id, class_reason }) => ({
      finding: id,
      disposition: "defer",
      auto: true,
      reason: `hardening: ${class_reason}`,
      to: "deferred hardening",
      recorded_at: now,
    }));
}

function judgeLink(
  { link_kind }: Pick<ReportedFinding, "link_kind">,
  link: ConfirmedLink | undefined,
  { isCheckPath }: ClassifyContext,
): ConfirmedFacts["link"] {
  if (link_kind === "none") return "none";
  return link_kind === "contract" && link?.path && isCheckPath(link.path) ? "contract-in-check-path" : "claimed";
}
