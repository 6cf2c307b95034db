import path from "node:path";
import type { ProjectConfig } from "../../config/project-config.ts";
import type { DocumentRecord, Round } from "../../formats/schemas/round.ts";
import { isCodeStage, type Stage } from "../../formats/vocabulary.ts";
import type { Repo } from "../../git/repository.ts";
import type { Series } from "../../ledger/series.ts";
import {
  type Document,
  type DocumentRole,
  isNamedFile,
  projectDocuments,
  readDocument,
} from "../../packet/documents.ts";
import { uniqueBy } from "../../support/collections.ts";
import { UsageError } from "../../support/errors.ts";
import { readDocumentAgain } from "./read-again.ts";
import type { RunRequest } from "./request.ts";

interface Sources {
  request: RunRequest;
  stage: Stage;
  series: Series;
  /** The round whose inputs a rerun takes over. */
  inherited?: Round;
  project: ProjectConfig;
  isPolicyPinned: boolean;
  repo: Repo;
  cwd: string;
}

/** The criteria, rules and subjects of a run: those that flags name, else those that it takes over. */
export async function gatherDocuments(
  sources: Sources,
): Promise<Record<"criteria" | "rules" | "subjects", Document[]>> {
  const { request, stage, series, inherited, project, repo } = sources;
  const previous = inherited ?? series.rounds.at(-1)?.round;
  const previousPlan =
    stage === "plan-delta" ? series.rounds.findLast(({ round }) => !isCodeStage(round.stage))?.round : undefined;

  const choose = async (role: DocumentRole, flags: readonly string[] = [], earlier?: Round) => {
    if (flags.length > 0) return flags.map((file) => readDocument(repo.root, path.resolve(sources.cwd, file), role));
    return earlier
      ? Promise.all(takenOver(earlier, role, sources).map((record) => readDocumentAgain(repo, earlier, record, role)))
      : [];
  };
  const criteria = await choose("criteria", request.criteria, previous);
  const rules = await choose("rules", request.rules, inherited);
  const subjects = await choose("subject", request.subjects, inherited ?? previousPlan);
  if (!isCodeStage(stage) && subjects.length === 0) {
    throw new UsageError(`A ${stage} round needs the documents to review.`, { hint: "Name each with --subject FILE." });
  }
  const projectCriteria = criteria.length === 0 || sources.isPolicyPinned ? project.criteria : [];
  return {
    criteria: distinct([...projectDocuments(repo.root, projectCriteria), ...criteria]),
    rules: distinct([...projectDocuments(repo.root, project.rules), ...rules]),
    subjects: distinct(subjects),
  };
}

/** The documents that flags gave an earlier round. Those that came from the project come from it again. */
function takenOver(
  { criteria, rules, subjects, config }: Round,
  role: DocumentRole,
  { project, isPolicyPinned }: Sources,
): DocumentRecord[] {
  const files = { criteria, rules, subject: subjects }[role].filter(isNamedFile);
  const except = (names: readonly string[] = []) => files.filter(({ name }) => !names.includes(name));
  if (role === "rules") return except(config.rules);
  if (role === "subject") return files;
  if (isPolicyPinned) return except(project.policy.criteria);
  const wereTheProjects = files.length === config.criteria?.length && except(config.criteria).length === 0;
  return wereTheProjects && project.criteria.length > 0 ? [] : files;
}

function distinct(documents: readonly Document[]): Document[] {
  return uniqueBy(documents, ({ source }) => source);
}
