import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Seat, SeatReview, VerifierPanel } from "../../formats/schemas/persist.ts";
import { unique } from "../../support/collections.ts";

const STANDPOINTS = [
  "Logic: trace the code, and decide whether it really does what each criterion says.",
  "Test evidence: decide whether tests that can fail cover each criterion, and whether any check was weakened to pass.",
  "Edge cases: look for the empty, extreme, repeated or malformed input on which a criterion stops holding.",
];

/** Fills the three seats, required reviewers first. With fewer than three, a reviewer sits more than once. */
export function seatPanel(available: readonly Pick<ReviewerConfig, "name" | "required">[]): VerifierPanel {
  const names = available.toSorted((a, b) => Number(b.required) - Number(a.required)).map(({ name }) => name);
  const seats: Seat[] = [];
  STANDPOINTS.forEach((standpoint, index) => {
    const reviewer = names[index % names.length] ?? "";
    const taken = [...names, ...seats.map(({ name }) => name)];
    seats.push({ name: index < names.length ? reviewer : freeName(reviewer, taken), reviewer, standpoint });
  });
  return panelOf(seats);
}

/** Gives the seats of everyone but the `present` reviewers to fresh processes of the first of those. */
export function refillPanel(
  { seats }: VerifierPanel,
  present: readonly string[],
  reviewerNames: readonly string[],
): VerifierPanel {
  const [reviewer = ""] = present;
  const taken = [...reviewerNames, ...seats.map(({ name }) => name)];
  return panelOf(
    seats.map((seat) => {
      if (present.includes(seat.reviewer)) return seat;
      const name = freeName(reviewer, taken);
      taken.push(name);
      return { ...seat, name, reviewer };
    }),
  );
}

export function reviewersOf(seats: readonly Pick<Seat, "reviewer">[]): string[] {
  return unique(seats.map(({ reviewer }) => reviewer));
}

export function seatsThatVoted({ seats }: VerifierPanel, reviews: readonly SeatReview[]): Seat[] {
  return seats.filter(({ name }) => reviews.some(({ seat, status }) => seat === name && status === "completed"));
}

function panelOf(seats: Seat[]): VerifierPanel {
  return { tier: seats.length + 1 - reviewersOf(seats).length, seats };
}

function freeName(reviewer: string, taken: readonly string[]): string {
  for (let number = 2; ; number++) {
    const name = `${reviewer.slice(0, 60)}-${number}`;
    if (!taken.some((other) => other.toLowerCase() === name.toLowerCase())) return name;
  }
}
