import path from "node:path";
import { loadProject } from "../config/load-project.ts";
import { recordsFolderOf } from "../config/records-folder.ts";
import type { Finding } from "../formats/schemas/findings.ts";
import type { Proof } from "../formats/schemas/ledger.ts";
import { readBlobs } from "../git/blobs.ts";
import { checkOutElsewhere, type Overlay } from "../git/checkout.ts";
import { resolveCommit } from "../git/commits.ts";
import type { Repo } from "../git/repository.ts";
import { listTree, type TreeEntry } from "../git/trees.ts";
import type { RecordedRound } from "../ledger/series.ts";
import { Refusal } from "../support/errors.ts";
import { resolveSymlinks } from "../support/files.ts";
import type { Host } from "../support/host.ts";
import { asObject, type JsonObject, parseJson } from "../support/json.ts";
import { runCheck } from "../support/run-check.ts";
import { redactSecrets } from "../support/secrets.ts";
import { withTempFolder } from "../support/temp-folder.ts";
import { countOf, shortId } from "../support/wording.ts";
import { copyDependency } from "./copy-dependency.ts";
import { findDependencies } from "./dependencies.ts";
import { judgeRun, type Phase } from "./judge-run.ts";
import { planOverlay, splitFiles } from "./overlay.ts";
import { relocate, relocateEnvironment } from "./relocate.ts";
import { MANIFEST, refuseUnequalCheck } from "./unequal-check.ts";

export const DEFAULT_CHECK_SECONDS = 600;

export interface FixCheck {
  /** A shell line that the user gave. */
  command: string;
  /** More of the fix's files to lay over the reviewed commit, beside those in the check paths. */
  files?: readonly string[];
  timeoutSeconds?: number;
}

interface FixToProve {
  recorded: RecordedRound;
  finding: Finding;
  /** A commit id. */
  fix: string;
  check: FixCheck;
}

interface Trial {
  repo: Repo;
  check: FixCheck;
  dependencies: readonly string[];
}

/** Sees the check fail at the round's head and pass at the fix, or refuses. The user's files are only read. */
export async function proveFix(repo: Repo, { recorded, finding, fix, check }: FixToProve, host: Host): Promise<Proof> {
  const { round, folder } = recorded;
  const { command, files = [] } = check;
  refuseWorkingTreePath(command, repo);
  const { id: reviewed } = await resolveCommit(repo, round.head, "The round's head");
  const trees = { before: await listTree(repo, reviewed), after: await listTree(repo, fix) };
  const overlay = planOverlay(trees, {
    globs: [...round.config.check_paths, ...(await loadProject(repo)).policy.check_paths],
    named: files.map((file) => (path.isAbsolute(file) ? path.relative(repo.root, resolveSymlinks(file)) : file)),
    folder: path.relative(repo.root, host.cwd),
    faulty: finding.path,
  });
  const runFiles = splitFiles(trees, overlay);
  const scripts = {
    before: await readScripts(repo, [...overlay.put, ...trees.before]),
    after: await readScripts(repo, trees.after),
  };
  refuseUnequalCheck(command, { ...runFiles, scripts, faulty: finding.path });

  const dependencies = await findDependencies(repo, [recordsFolderOf(repo.root), path.dirname(folder)], host);
  const trial = { repo, check, dependencies };
  const laid = overlay.put.length > 0 ? `, with ${countOf(overlay.put.length, "check file")} of the fix` : "";
  host.notify(`Running the check at ${shortId(reviewed)}${laid}.`);
  const before = await runAt("before", reviewed, trial, host, overlay);
  const missed = runFiles.absent.find((name) => before.output.includes(name));
  if (missed) host.notify(`The failure mentions ${missed}, which only the fix has. Make sure that it shows the bug.`);
  host.notify(`It fails there. Running it at ${shortId(fix)}.`);
  const after = await runAt("after", fix, trial, host);
  const checkFiles = [...overlay.put, ...overlay.remove].map((entry) => entry.path);
  return { command: redactSecrets(command, host.env, [trial.repo.root]), check_files: checkFiles, before, after };
}

/** Each run has a checkout of its own, so that the first leaves nothing for the second to find. */
function runAt(phase: Phase, commit: string, trial: Trial, host: Host, overlay?: Overlay): Promise<Proof[Phase]> {
  const { repo, check, dependencies } = trial;
  return withTempFolder(async (temp) => {
    const checkout = path.join(temp, path.basename(repo.root));
    const move = { root: repo.root, checkout };
    await checkOutElsewhere(repo, commit, checkout, overlay);
    for (const name of dependencies) await copyDependency(name, move, host.signal);
    const request = { ...check, cwd: checkout, timeoutSeconds: check.timeoutSeconds ?? DEFAULT_CHECK_SECONDS };
    const result = await runCheck(request, { ...host, env: relocateEnvironment(host.env, move) });
    // It goes into the ledger, which is pushed.
    const output = redactSecrets(result.output.replaceAll(checkout, "."), host.env, [checkout]);
    judgeRun(phase, commit, { ...result, output });
    return { commit, exit_code: result.exitCode ?? 0, output };
  });
}

function refuseWorkingTreePath(command: string, { root }: Repo): void {
  if (relocate(command, { root, checkout: "" }) === command) return;
  throw new Refusal(`The check names ${root}, so it would test the working tree and not the two commits.`, {
    hint: "Write its paths relative to the repository's root.",
  });
}

async function readScripts(repo: Repo, entries: readonly TreeEntry[]): Promise<JsonObject> {
  const manifest = entries.find(({ path, kind }) => path === MANIFEST && kind !== "submodule");
  const [bytes] = manifest ? await readBlobs(repo, [manifest.id]) : [];
  return asObject(asObject(parseJson(bytes?.toString() ?? "")).scripts);
}
