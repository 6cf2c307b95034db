import type { Static } from "@sinclair/typebox";
import { Amount, Count, Fields, Optional, PositiveCount } from "./parts.ts";
import { Usage } from "./round.ts";

/** `max_cost` is in US dollars. */
export const Limits = Fields({ max_calls: Optional(PositiveCount), max_cost: Optional(Amount) });
export type Limits = Static<typeof Limits>;

/** Implementers and reviewers together. `usage` holds what they reported, so its cost leaves out the unknown calls. */
export const Spending = Fields({ calls: Count, calls_of_unknown_cost: Count, usage: Optional(Usage) });
export type Spending = Static<typeof Spending>;
