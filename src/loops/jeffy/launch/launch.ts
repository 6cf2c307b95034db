import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { loadProject } from "../../../config/load-project.ts";
import type { Limits } from "../../../formats/schemas/budget.ts";
import type { ReviewerConfig } from "../../../formats/schemas/config.ts";
import type { JeffyMemory, Mode } from "../../../formats/schemas/jeffy.ts";
import { keepOutOfGit } from "../../../git/local-settings.ts";
import { readFileIfExists } from "../../../support/files.ts";
import type { Environment, Host } from "../../../support/host.ts";
import { identifyProcess } from "../../../support/process-identity.ts";
import { timestamp } from "../../../support/time.ts";
import { VERSION } from "../../../support/version.ts";
import { shortId } from "../../../support/wording.ts";
import { readPosition } from "../../shared/position.ts";
import { listNames } from "../../shared/reviewers.ts";
import { describeUnpriced } from "../../shared/spending.ts";
import { reserveWorkingTree } from "../../shared/working-tree.ts";
import { headOf } from "../checkpoint.ts";
import { findEvaluators } from "../evaluators.ts";
import { PROMISES } from "../hook.ts";
import { blankMemory, readMemory, rememberCommand, saveMemory, writePrivateFile } from "../memory.ts";
import { describeDroppedLimits, describeResumption, keptOverPause } from "../pause.ts";
import { readProduct } from "../product.ts";
import type { Project } from "../project.ts";
import { commonRules } from "../prompt.ts";
import type { JeffyRun } from "../run.ts";
import { editStateText, removePartialWrites, writeStateText } from "../state/files.ts";
import { formatFrontMatter } from "../state/front-matter.ts";
import { parseLoopState, type RunSettings } from "../state/loop-state.ts";
import { listMetricsFiles, readMetrics } from "../state/metrics.ts";
import { LOOP_STATE } from "../state/paths.ts";
import { loadPlan } from "../state/plan.ts";
import { TEMPLATES } from "../state/templates.ts";
import { beginTurn } from "../steps/turn.ts";

const ADVISED_BUDGET = 5;

export interface LaunchRequest extends RunSettings {
  mode: Mode;
  /** Claude Code's Stop hook will drive the run. */
  isHookDriven: boolean;
  /** The user named no number of iterations. */
  isDefaultBudget?: boolean;
  limits?: Limits;
  /** The memory of the paused run that this launch goes on with. */
  resumes?: JeffyMemory;
}

/** Creates what a run needs. The checks have passed, the user has agreed, and the caller holds the lock. */
export async function launch(project: Project, request: LaunchRequest, host: Host): Promise<JeffyRun> {
  const { root, repo, prefix } = project;
  const { mode, isHookDriven, limits, resumes } = request;
  const now = timestamp();
  const blank = blankMemory(`${now.replace(/[-:.Z]/g, "")}-${randomUUID().slice(0, 4)}`, mode, await headOf(project));
  const memory: JeffyMemory = { ...blank, limits, ...(resumes && keptOverPause(resumes)) };
  const previous = readMemory(project);
  memory.failing_outputs = previous?.failing_outputs;
  memory.position = repo && (await readPosition(repo));
  const heads = [...unrecordedHeads(project, previous), memory.position?.head ?? []].flat();
  memory.launched = {
    iterations: resumes?.paused?.iterations ?? 0,
    budget: request.budget,
    heads,
    is_resumed: resumes !== undefined,
  };
  removePartialWrites(root);
  for (const [name, template] of Object.entries(TEMPLATES[mode]))
    editStateText(root, name, (text) => (text.trim() ? text : template));
  if (repo) await keepOutOfGit(repo, prefix, LOOP_STATE);
  if (repo) reserveWorkingTree(repo, path.join(root, LOOP_STATE));
  const { command } = loadPlan(root);
  if (command) rememberCommand(project, command);
  // The keys that `parseLoopState` does not read are for other readers of the original jeffy-loop's format.
  const stateFile = formatFrontMatter({
    session_id: isHookDriven ? host.env.CLAUDE_CODE_SESSION_ID : `jeffy-${identifyProcess()}`,
    run_id: memory.run_id,
    iteration: 1,
    max_iterations: request.budget,
    prompt_path: writePrivateFile(project, "prompt.md", commonRules(mode)),
    focus: request.focus,
    completion_promise: PROMISES[mode],
    mode: mode === "High-hunt" ? "highs" : undefined,
    started_at: now,
    run_started_at: now,
    iteration_started_at: now,
    max_wall_clock_seconds: request.maxSeconds,
    max_iteration_seconds: request.maxIterationSeconds,
    max_context_growth: request.maxContextGrowth,
    sandboxed: detectContainer(host.env),
    base_head: memory.base_head ?? "none",
    verify_timeout_seconds: 0,
  });
  saveMemory(project, memory);
  writeStateText(root, LOOP_STATE, `${stateFile}\nA jeffy run is under way. Delete this file to cancel it.\n`);
  const run = { project, host, state: parseLoopState(stateFile), memory };
  // The chat keeps the project until its turn ends.
  if (isHookDriven) await beginTurn(run, "start", [], await readProduct(project));
  return run;
}

/** A launch that ended before an iteration wrote no metrics, yet its HEAD is where the user's commits end. */
function unrecordedHeads({ root }: Project, previous: JeffyMemory | undefined): string[] {
  const recorded = new Set(readMetrics(root).flatMap(({ launch_heads = [] }) => launch_heads));
  return previous?.launched?.heads.filter((head) => !recorded.has(head)) ?? [];
}

/** The banner, and what the user should know before the first iteration. It refuses a broken configuration. */
export async function describeLaunch(
  project: Project,
  request: LaunchRequest,
  host: Host,
  implementer?: ReviewerConfig,
): Promise<string[]> {
  const { mode, focus, budget } = request;
  const head = await headOf(project);
  const lastBudget = readMetrics(project.root).at(-1)?.budget;
  const sandboxed = detectContainer(host.env);
  return [
    `jeffy ${VERSION}: ${mode}, budget ${budget}, focus: ${focus || "none"}`,
    `Root ${project.root}, head ${head ? shortId(head) : "none"}`,
    describeResumption(request) ??
      `Run ${listMetricsFiles(project.root).length + 1} of this project${lastBudget ? `; the last had a budget of ${lastBudget}` : ""}`,
    ...describeDroppedLimits(project, request),
    ...(await describeEvaluator(project, mode, host)),
    ...(await describeCostLimit(request, implementer, host)),
    budget < ADVISED_BUDGET &&
      `A budget of ${ADVISED_BUDGET} or more does better: the audits and the close need iterations too.`,
    sandboxed !== "yes" &&
      `Warning: ${sandboxed === "no" ? "this is no container" : "it is unknown whether this is a container"}. The agent runs commands with your rights, and can reach your credentials.`,
  ].filter((line) => line !== false);
}

/** Without an implementer, the chat does the work. */
async function describeCostLimit(
  { mode, limits = {} }: LaunchRequest,
  implementer: ReviewerConfig | undefined,
  host: Host,
) {
  const evaluators = mode === "Improvement" ? findEvaluators(await loadProject(undefined), host) : undefined;
  const agents = [implementer ?? { name: "this chat", preset: "native" }, ...(evaluators?.config.reviewers ?? [])];
  const warning = describeUnpriced(agents, limits);
  return warning ? [warning] : [];
}

async function describeEvaluator({ repo }: Project, mode: Mode, host: Host): Promise<string[]> {
  const evaluators = findEvaluators(await loadProject(undefined), host);
  if (!repo) return ["This folder is not in git, so there are no checkpoints, no reverts and no evaluator."];
  if (mode !== "Improvement") return [];
  if (!evaluators) return ['There is no evaluator, because no required reviewer is installed. See "spar doctor".'];
  const { config, missing } = evaluators;
  const obstacle = missing.length > 0 ? `. It cannot pass until you install ${listNames(missing)}.` : "";
  return [`Evaluator: ${listNames(config.reviewers)}${obstacle}`];
}

/** Whether this process seems to be in a container. Only Linux can tell. */
export function detectContainer(env: Environment, systemRoot = "/"): "yes" | "no" | "unknown" {
  const hasMarker = [".dockerenv", "run/.containerenv"].some((file) => fs.existsSync(path.join(systemRoot, file)));
  if (env.JEFFY_SANDBOXED === "1" || hasMarker) return "yes";
  const groups = readFileIfExists(path.join(systemRoot, "proc/1/cgroup"))?.toString();
  if (groups === undefined) return "unknown";
  return /docker|containerd|kubepods|libpod|podman|lxc/.test(groups) ? "yes" : "no";
}
