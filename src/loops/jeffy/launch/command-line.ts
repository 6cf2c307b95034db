import { isIsolated } from "../../shared/isolation.ts";
import type { Project } from "../project.ts";
import { loadPlan } from "../state/plan.ts";

/** The command that goes on with this project's work, from the user's own checkout too. */
export async function launchCommandOf({ root, repo }: Project): Promise<string> {
  const isHunt = loadPlan(root).mode.toLowerCase() === "high-hunt";
  const isolated = repo && (await isIsolated(repo, "jeffy"));
  return ["jeffy", isHunt && "--highs", isolated && "--isolate"].filter(Boolean).join(" ");
}
