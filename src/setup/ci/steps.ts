import { findDefaultBranch } from "../../git/default-branch.ts";
import { findExposure } from "../../git/ignored.ts";
import { findDefaultRemote } from "../../git/remote.ts";
import { currentBranch, type Repo } from "../../git/repository.ts";
import { listTree } from "../../git/trees.ts";
import { shellLine } from "../../support/safe-text.ts";
import type { PlannedFile } from "./files.ts";
import type { ForgeSetup } from "./forge-setup.ts";
import { TARBALL } from "./source/tarball.ts";

export interface SetupStep {
  text: string;
  /** To be run at the top of the repository. */
  commands?: string[][];
}

/** What is left for a person to do, in order. */
export async function listSteps(repo: Repo, setup: ForgeSetup, reviewsInCi: boolean): Promise<SetupStep[]> {
  const [target, branch, remote] = await Promise.all([
    findDefaultBranch(repo),
    currentBranch(repo),
    findDefaultRemote(repo),
  ]);
  const base = target?.name ?? branch ?? "main";
  const isOnBase = (branch ?? base) === base;
  const newBranch = ["git", "switch", "--create", "add-spar"];
  const commit = {
    text: isOnBase
      ? "Read the files, and commit them on a branch:"
      : `Read the files, and commit them. To keep them apart from your work on ${branch}, first run "${shellLine([...newBranch, base])}":`,
    commands: [
      ...(isOnBase ? [newBranch] : []),
      ["git", "add", ...((await isAnyIgnored(repo, setup.files)) ? ["--force"] : []), ...setup.files.map(pathOf)],
      ["git", "commit", "--message", "Check reviews with spar"],
    ],
  };
  const review = {
    // The new check paths are looser than none, so a plain "spar run" would not pass verify.
    text: `Review the branch by the rules that ${base} has now, as CI will. Only a change of the rules needs that flag. Close any findings before you push the records:`,
    commands: [
      ["spar", "init"],
      ["spar", "run", "--policy-from", `${remote}/${base}`],
      ["spar", "push"],
    ],
  };
  const mergeTarball = {
    text: `First merge ${TARBALL} alone, and leave ${setup.jobFile} as it was. ${base} has a check already, so the new one takes spar only from there.`,
  };
  return [
    ...((await mustMergeTarball(repo, setup, target?.remote ?? target?.local)) ? [mergeTarball] : []),
    ...setup.files.filter(({ addition }) => addition).map((file) => ({ text: `Add the lines above to ${file.path}.` })),
    ...setup.firstSteps.map((text) => ({ text })),
    commit,
    ...(reviewsInCi ? [] : [review]),
    ...setup.secrets.map((text) => ({ text })),
    { text: "Push the branch:", commands: [["git", "push", "--set-upstream", remote, "HEAD"]] },
    ...setup.lastSteps.map((text) => ({ text })),
  ];
}

/** A change may bring its own judge only to a base that has no check yet. */
async function mustMergeTarball(repo: Repo, { files, jobFile }: ForgeSetup, base?: string): Promise<boolean> {
  if (!base || !files.map(pathOf).includes(TARBALL)) return false;
  const present = (await listTree(repo, base, [jobFile, TARBALL])).map(({ path }) => path);
  return present.includes(jobFile) && !present.includes(TARBALL);
}

/** Many projects ignore *.tgz. */
async function isAnyIgnored({ root, env }: Repo, files: readonly PlannedFile[]): Promise<boolean> {
  const exposures = await Promise.all(files.map(({ path }) => findExposure(env, `${root}/${path}`, "file")));
  return exposures.some((exposure) => exposure?.root !== root);
}

function pathOf({ path }: PlannedFile): string {
  return path;
}
