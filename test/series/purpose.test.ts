import { expect, test } from "vitest";
import type { RecordedRound } from "../../src/ledger/series.ts";
import { restartSeries } from "../../src/series/restart.ts";
import type { RunRequest } from "../../src/series/run/request.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";

const purposeIn = (project: Project, { folder }: RecordedRound) =>
  /\n## Purpose\n.*?```text\n(.*?)\n```/s.exec(project.packet(folder))?.[1];

test("a purpose is carried to later rounds, and a new wording alone starts no review", async () => {
  const project = makeProject({ base: { ".jaekit/spar.toml": "caps.code = 9\n" } });
  const nextRound = (request: RunRequest = {}) => {
    project.commit({ "more.js": project.git("rev-parse", "HEAD") });
    return runRoundIn(project, request);
  };
  await project.ok("run", "--purpose", "Make add add.");
  expect(purposeIn(project, await nextRound())).toBe("Make add add.");

  project.write({ "../why.md": "\uFEFFAdd now adds.\r\nOn purpose.\r\n" });
  expect((await project.ok("run", "--purpose-file", "../why.md")).stderr).toMatch(
    /kept for the next round.*nothing was spent/s,
  );
  expect(purposeIn(project, await nextRound())).toBe("Add now adds.\nOn purpose.");
  await nextRound({ purpose: "A third." });
  expect(purposeIn(project, await nextRound())).toBe("A third.");

  await runRoundIn(project, { purpose: "For the old work." });
  await restartSeries({ userQuote: "new work" }, project.host);
  expect([purposeIn(project, await runRoundIn(project)), purposeIn(project, await nextRound())]).toEqual([
    undefined,
    undefined,
  ]);
});

test("commit messages leave the computer only if the project asks for them", async () => {
  const project = makeProject();
  project.git("commit", "--quiet", "--amend", "--message", "Fix add\n\nFOR A CUSTOMER");
  const { folder } = await runRoundIn(project);
  expect(project.packet(folder) + project.read(`${folder}/round.json`)).not.toContain("CUSTOMER");

  project.commit({ ".jaekit/spar.toml": 'purpose = "commits"\n' });
  expect(purposeIn(project, await runRoundIn(project))).toBe(
    "Fix add\n\nFOR A CUSTOMER\n\n---\n\nChange .jaekit/spar.toml",
  );
  expect(purposeIn(project, await runRoundIn(project, { purpose: "Mine.", dryRun: true }))).toBe("Mine.");
});

test("a purpose that cannot be used is refused", async () => {
  const project = makeProject();
  await expectRefusal(project, ["run", "--purpose", "a", "--purpose-file", "b"], 64, "cannot be used with");
  await expectRefusal(project, ["run", "--purpose", " "], 65, "blank");
  await expectRefusal(project, ["run", "--purpose-file", "missing.md"], 65, "does not exist");
  await expectRefusal(project, ["run", "--purpose", "x".repeat(20_001)], 65, "is just over the limit of 20 KB");
  await expectRefusal(project, ["run", "--purpose", "x".repeat(30_000)], 65, "30 KB, over the limit of 20 KB");
});
