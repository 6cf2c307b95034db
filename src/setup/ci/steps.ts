import { findDefaultBranch } from "../../git/default-branch.ts";
import { findExposure } from "../../git/ignored.ts";
import { findDefaultRemote } from "../../git/remote.ts";
import { currentBranch, type Repo } from "../../git/repository.ts";
import type { PlannedFile } from "./files.ts";
import type { ForgeSetup } from "./forge-setup.ts";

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
  const commit = {
    text: "Read the files, and commit them on a branch:",
    commands: [
      ...((branch ?? base) === base ? [["git", "switch", "--create", "add-spar"]] : []),
      ["git", "add", ...((await isAnyIgnored(repo, setup.files)) ? ["--force"] : []), ...setup.files.map(pathOf)],
      ["git", "commit", "--message", "Check reviews with spar"],
    ],
  };
  const review = {
    // The new check paths are looser than none, so a plain "spar run" would not pass verify.
    text: `Review the branch by the rules that ${base} has now, as CI will. Close any findings before you push the records:`,
    commands: [
      ["spar", "init"],
      ["spar", "run", "--policy-from", `${remote}/${base}`],
      ["spar", "push"],
    ],
  };
  return [
    ...setup.files.filter(({ addition }) => addition).map((file) => ({ text: `Add the lines above to ${file.path}.` })),
    commit,
    ...(reviewsInCi ? [] : [review]),
    ...setup.secrets.map((text) => ({ text })),
    { text: "Push the branch:", commands: [["git", "push", "--set-upstream", remote, "HEAD"]] },
    ...setup.lastSteps.map((text) => ({ text })),
  ];
}

/** Many projects ignore *.tgz. */
async function isAnyIgnored({ root, env }: Repo, files: readonly PlannedFile[]): Promise<boolean> {
  const exposures = await Promise.all(files.map(({ path }) => findExposure(env, `${root}/${path}`, "file")));
  return exposures.some((exposure) => exposure?.root !== root);
}

function pathOf({ path }: PlannedFile): string {
  return path;
}
