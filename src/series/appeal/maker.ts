import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Round } from "../../formats/schemas/round.ts";
import { VENDORS } from "../../reviewers/presets.ts";

const MODEL_FAMILIES = Object.entries({ Anthropic: /claude/, OpenAI: /gpt|codex|^o\d/, Google: /gemini|gemma/ });

interface Maker {
  name: string;
  /** The CLI chooses among the models of several makers, so it may be anybody's. */
  isUnknown?: boolean;
}

/** Whose model reviewed under this name. */
export function makerInRound(name: string, { reviewers }: Round): Maker {
  const { preset = "command", observed_model, requested_model } = reviewers[name] ?? {};
  return makerOf({ name, preset, model: observed_model ?? requested_model ?? undefined });
}

/** A CLI that chooses its own model is likely, but not sure, to choose as it did in the round. */
export function makerOfJudge(judge: ReviewerConfig, round: Round): Maker {
  const configured = makerOf(judge);
  if (!configured.isUnknown || round.reviewers[judge.name]?.preset !== judge.preset) return configured;
  return { ...makerInRound(judge.name, round), isUnknown: true };
}

/** Whose model a reviewer runs. A model of no known family counts as a maker of its own. */
function makerOf({ name, preset, model }: Pick<ReviewerConfig, "name" | "preset" | "model">): Maker {
  const vendor = VENDORS.get(preset);
  if (!vendor) return { name: preset === "native" ? preset : `command ${name}` };
  if (vendor.maker) return { name: vendor.maker };
  const modelId = model?.toLowerCase().split("/").at(-1);
  if (!modelId || modelId === "auto") return { name: preset, isUnknown: true };
  return { name: MODEL_FAMILIES.find(([, family]) => family.test(modelId))?.[0] ?? modelId };
}
