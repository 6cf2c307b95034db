import { loadProject } from "../../../config/load-project.ts";
import type { ReviewOutcome } from "../../../engine/review-commits.ts";
import type { Finding } from "../../../formats/schemas/findings.ts";
import type { Severity } from "../../../formats/vocabulary.ts";
import type { Commit } from "../../../git/commits.ts";
import { type Repo, withSignal } from "../../../git/repository.ts";
import { commitSnapshot, treeWithout } from "../../../git/snapshot.ts";
import { advisoryReason, describeKind } from "../../../ledger/severity.ts";
import { describeOutcome } from "../../../ledger/wording.ts";
import { generatedDocument, projectDocuments } from "../../../packet/documents.ts";
import { loadCredentialScanner } from "../../../support/credential-scanner.ts";
import { maskCredentials } from "../../../support/credentials.ts";
import { Refusal } from "../../../support/errors.ts";
import { mapTexts } from "../../../support/json.ts";
import { bulletList, joinBlocks, section } from "../../../support/markdown.ts";
import { timestamp } from "../../../support/time.ts";
import { listNames } from "../../shared/reviewers.ts";
import { headOf } from "../checkpoint.ts";
import type { JeffyEnding } from "../endings.ts";
import { findEvaluators } from "../evaluators.ts";
import { reviewOrResume, unavailableOf } from "../kept-reviews.ts";
import { type Product, statePaths } from "../product.ts";
import type { EvaluationResult } from "../rules/verdict.ts";
import { criterionId, judgeReview, reopen } from "../rules/verdict.ts";
import { countIterations, type JeffyRun, note, withinDeadline } from "../run.ts";
import { type BacklogTask, fileTasks } from "../state/backlog.ts";
import { editStateText, readHistory, readWorkTexts, writeStateText } from "../state/files.ts";
import { readMetrics } from "../state/metrics.ts";
import { BACKLOG, EVALUATIONS } from "../state/paths.ts";
import { stopIfMoved } from "../stay-put.ts";
import generalCriterion from "../texts/general-criterion.md?raw";
import { findUnevaluated, type Unevaluated } from "../unevaluated.ts";
import { describeVerification } from "../verify.ts";
import { recordStep } from "./record.ts";

/** It has no reviewers if the review could not be started. */
type Evaluation = EvaluationResult & Partial<ReviewOutcome> & { bar?: Severity; guidanceLeftOut?: string[] };

/** One iteration in which independent reviewers judge all that no evaluator has passed yet, or else the run's ending. */
export async function evaluate(run: JeffyRun, product: Product): Promise<JeffyEnding | undefined> {
  const { project, memory } = run;
  const startedAt = timestamp();
  const head = await headOf(project);
  const work = await findUnevaluated(project, readMetrics(project.root), memory);
  const evaluation = await judge(run, product, work);
  run.host.signal.throwIfAborted();
  await stopIfMoved(run);
  const { result, reasons, tasks, unmet, reviewers = [] } = evaluation;
  const summary = `${EVALUATIONS}/${memory.run_id}-${countIterations(run) + 1}.md`;
  writeStateText(project.root, summary, summarize(evaluation, work, head));
  const absences = unavailableOf(reviewers).map((record) => `${record.name} ${describeOutcome(record)}`);
  const withTasks = (backlog: string) => fileTasks(backlog, tasks, readHistory(project.root));
  // It has judged nothing, so it uses up neither an iteration nor one of the run's evaluations.
  if (result === "degraded" && absences.length > 0) {
    // The others may be asked again, and need not repeat what they found.
    editStateText(project.root, BACKLOG, withTasks);
    return { reason: "reviewer", detail: `${absences.join("; ")}. See ${summary}` };
  }
  if (result !== "passed") note(run, `The evaluator did not pass the product: ${reasons.join("; ")}`);
  const texts = readWorkTexts(project.root);
  const task = `The evaluation ${result === "degraded" ? "was degraded" : result}. See ${summary}`;
  await recordStep(run, {
    texts: { ...texts, backlog: withTasks(texts.backlog) },
    entry: { item: "EVALUATOR", status: result === "passed" ? "done" : "blocked", task },
    facts: { kind: "evaluation", evaluation: result, evaluated_head: head, unmet: unmet?.map(({ line }) => line) },
    startedAt,
    product: product.digest,
    usage: reviewers.map(({ usage }) => usage),
  });
  return undefined;
}

async function judge(run: JeffyRun, product: Product, { base, baseProduct, closed }: Unevaluated): Promise<Evaluation> {
  const { repo } = run.project;
  const degraded = (reason: string): Evaluation => ({ result: "degraded", reasons: [reason], tasks: [] });
  if (!repo || !base || !product.tree) return degraded("the commit that the work began at is gone");
  if (baseProduct === product.digest) {
    const reason = "the product is as it was before the fix";
    return { result: "failed", reasons: [reason], tasks: closed.map((task) => reopen(task, reason)), unmet: closed };
  }
  try {
    const outcome = await review(run, withSignal(repo, run.host.signal), base, product.tree, closed);
    return outcome
      ? { ...outcome, ...judgeReview(outcome, closed, outcome.bar) }
      : degraded("no reviewer is installed any more");
  } catch (error) {
    if (error instanceof Refusal) return degraded(error.message);
    throw error;
  }
}

async function review(run: JeffyRun, repo: Repo, base: Commit, tree: string, closed: readonly BacklogTask[]) {
  const { verification } = run.memory;
  // From the base, so that the work cannot change the rules that it is judged by.
  const policy = await loadProject(repo, base.id);
  const config = findEvaluators(policy, run.host)?.config;
  if (!config) return undefined;
  // Without the state files, reviewers get no account of the work from the agent that did it.
  const productOnly = async (whole: string) =>
    commitSnapshot(repo, await treeWithout(repo, whole, statePaths(run.project)));
  const criteria = [...closed.map(({ line }) => `This is fixed: ${line.replace(/^.*?\]\s*/, "")}`), generalCriterion];
  const list = criteria.map((text, at) => `- **${criterionId(at)}** ${text}`).join("\n");
  const start = await productOnly(base.tree);
  const brief = {
    stage: "candidate" as const,
    base: start,
    head: await productOnly(tree),
    criteria: [generatedDocument("closed-tasks.md", list)],
    rules: projectDocuments(repo.root, policy.rules),
    guidanceFrom: start.id,
    evidence: [{ name: "verify", text: `${describeVerification(verification)}\n\n${verification?.output ?? ""}` }],
    verdictsOn: closed.map((_, at) => criterionId(at)),
  };
  const reviewers = config.reviewers.map((each) => ({
    ...each,
    timeout_seconds: withinDeadline(run, each.timeout_seconds),
  }));
  run.onActivity?.(`evaluating with ${listNames(reviewers)}`);
  const outcome = await reviewOrResume(run, { repo, brief, config: { ...config, reviewers } });
  // The evaluators' words go into state files, which are committed and which the agent may not edit.
  const { find } = await loadCredentialScanner();
  return { ...mapTexts(outcome, (text) => maskCredentials(text, find(text))), bar: config.block_on };
}

function summarize(evaluation: Evaluation, { since, closed }: Unevaluated, head = ""): string {
  const { result, reasons, reviewers = [], findings = [], bar, guidanceLeftOut = [] } = evaluation;
  const kindOf = (finding: Finding) => `${advisoryReason(finding, bar) ? "advisory " : ""}${describeKind(finding)}`;
  const votes = reviewers.flatMap(({ name, criteria_verdicts = [] }) =>
    criteria_verdicts.map(({ criterion, verdict, reason }) => `${name}, ${criterion} ${verdict}: ${reason}`),
  );
  const lists = {
    "Why it is no pass": reasons,
    "Closed tasks": closed.map(({ id, title }, at) => `${criterionId(at)} is ${id}: ${title}`),
    Reviewers: reviewers.map((record) => `${record.name} ${describeOutcome(record)}`),
    Verdicts: votes,
    Findings: findings.map((finding) => `${finding.id}, ${kindOf(finding)}, ${finding.location}: ${finding.claim}`),
    "What the reviewers did not get": guidanceLeftOut,
  };
  return joinBlocks([
    section(`Evaluation: ${result}`, `jeffy's changes from ${since ?? "an unknown commit"} to ${head}.`, 1),
    ...Object.entries(lists).map(([title, items]) => section(title, bulletList(items))),
  ]);
}
