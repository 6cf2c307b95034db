import { expect, test } from "vitest";
import { readReport } from "../../src/report/assemble/read-report.ts";
import { locateReportTarget } from "../../src/report/assemble/target.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import type { Files } from "../helpers/project.ts";
import { BUGGY, makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const app = (rate: string, ending = "end") => ({ "app.js": `start\n${rate}\n1\n2\n3\n4\n5\n${ending}\n` });
const PROVE = { disposition: "fix", commit: "HEAD", check: { command: "grep -q right app.js" } } as const;

/** A branch whose one defect is fixed, with a proof. Later reviews find nothing. */
async function provedBranch(): Promise<{ project: Project; fix: string }> {
  const project = makeProject({
    base: { ...app("old"), ".jaekit/spar.toml": "require_proof = true\ncaps.code = 9\n" },
    change: { ...app("wrong"), "more.js": "1\n" },
    reviewers: [reviewer("a", { findings: [{}] })],
  });
  await runRoundIn(project);
  project.configure({ reviewers: [reviewer("a")] });
  const fix = project.commit(app("right"));
  await triageIn(project, "01-candidate", "a-F1", PROVE);
  return { project, fix };
}

function commitOnMain(project: Project, files: Files): void {
  project.git("switch", "--quiet", "main");
  project.commit(files);
  project.git("switch", "--quiet", "feature");
}

const LOSSES: Record<string, (project: Project) => void> = {
  "a merge whose conflict is resolved the other way": (project) => {
    commitOnMain(project, app("theirs", "new end"));
    project.git("merge", "--quiet", "--no-edit", "-Xtheirs", "main");
  },
  "a rebase whose conflict is resolved the other way": (project) => {
    commitOnMain(project, app("theirs", "new end"));
    project.git("reset", "--quiet", "--hard", "main");
    project.commit(app("theirs", "our end"));
  },
  "a later commit that puts the old line back": (project) => void project.commit(app("wrong", "new end")),
};

test.each(Object.keys(LOSSES))("after %s, reviewers see the finding and its proof no longer counts", async (loss) => {
  const { project, fix } = await provedBranch();
  LOSSES[loss]?.(project);
  const { name } = await runRoundIn(project);
  expect(project.packet(name)).toContain("### 01-candidate/a-F1");
  expect(await gateOf(project)).toMatchObject({
    state: "blocked",
    fixes: { proved: 0, attested: 1 },
    lost_fixes: [{ id: "a-F1", commit: fix }],
  });
  expect((await readReport(await locateReportTarget({}, project.host), {})).groups[0]?.findings[0]?.state).toContain(
    "attested",
  );
  if (!loss.includes("rebase"))
    await expect(triageIn(project, "01-candidate", "a-F1", { ...PROVE, commit: fix })).rejects.toThrow(
      "is gone from the code",
    );

  project.commit(app("right", "fixed again"));
  await triageIn(project, "01-candidate", "a-F1", PROVE);
  await runRoundIn(project);
  expect(await gateOf(project)).toMatchObject({ state: "complete", fixes: { proved: 1 }, lost_fixes: undefined });
});

test("a proof outlasts a clean merge, a clean rebase, and an ordinary rework of its lines", async () => {
  const { project, fix } = await provedBranch();
  const expectProved = async () => {
    await runRoundIn(project);
    expect(await gateOf(project)).toMatchObject({ state: "complete", fixes: { proved: 1 } });
  };
  project.commit(app("right, and tidier"));
  await expectProved();
  commitOnMain(project, app("old", "new end"));
  for (const operation of ["merge", "rebase"]) {
    project.git("reset", "--quiet", "--hard", fix);
    project.git(operation, "--quiet", "main");
    await expectProved();
  }
});

test("a commit that changes nothing cannot be the fix", async () => {
  const project = makeProject({ change: BUGGY });
  await runRoundIn(project);
  const fix = () => triageIn(project, "01-candidate", "a-F1");
  project.commit({ "other.js": "1\n" });
  project.commit();
  await expect(fix()).rejects.toThrow("it is an empty commit");
  project.commit({ "other.js": null });
  await expect(fix()).rejects.toThrow("its files are just those that 01-candidate reviewed");
});
