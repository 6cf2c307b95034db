import type { AgentFailure } from "../../reviewers/outcome.ts";
import { countOf } from "../../support/wording.ts";

/** Such as `src/cart.js:12: The total is not rounded.` */
export function describeClaim({ location, claim }: { location: string; claim: string }): string {
  return `${location.replace(/^head\//, "")}: ${claim}`;
}

/** Why an agent is unavailable, and until when if it said so. */
export function describeUnavailability({ reason, resets }: AgentFailure): string {
  return `${reason}${resets ? ` (resets ${resets})` : ""}`;
}

export function describePaths(paths: readonly string[], most = 8): string {
  const shown = paths.slice(0, most).join(", ");
  return paths.length > most ? `${shown} and ${countOf(paths.length - most, "more file")}` : shown;
}

/** Breaks one line of text at its spaces. A word that is longer than `width` gets a line of its own. */
export function wrapWords(line: string, width: number): string[] {
  return line.match(new RegExp(`\\S(?:.{0,${Math.max(0, Math.min(width, line.length) - 1)}}(?= |$)|\\S*)`, "g")) ?? [];
}
