import type { ReviewerRecord } from "../formats/schemas/round.ts";

export type ReviewEvent =
  | { type: "started"; reviewers: string[] }
  | { type: "activity"; reviewer: string; text: string }
  | { type: "finished"; record: ReviewerRecord };

export type OnReviewEvent = (event: ReviewEvent) => void;
