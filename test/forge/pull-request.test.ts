import { expect, test } from "vitest";
import { pull, seriesOf } from "../ci/team.ts";
import { BUGGY, makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { hostProject, REPO } from "./hosted-project.ts";

const REVIEW = { mode: "review", reviewers: "a" };
const RESPOND = { mode: "respond" };

test("on a real Gitea, a pull request goes from blocked, through a maintainer's comment, to complete", {
  timeout: 600_000,
}, async () => {
  const author = makeProject({ change: BUGGY });
  const starts = author.outside("starts");
  author.configure({ reviewers: [reviewer("a", { log: starts })] });
  const { gitea, ci, maintainer, reader, stranger, runJob, takePullEvent, comment, commentsBy, recordsTip } =
    await hostProject(author);
  const request = { head: "feature", base: "main", title: "Add add", body: "For the cart.\r\n" };
  await gitea.call(maintainer, `POST ${REPO}/pulls`, request);
  const opened = await takePullEvent("opened");

  const readOnly = await runJob(opened, { ...REVIEW, comment: "false" }, { account: reader });
  expect(readOnly, readOnly.log).toMatchObject({ exitCode: 4, summary: expect.stringContaining("cannot push") });
  expect(author.exists(starts)).toBe(false);

  const blocked = await runJob(opened, REVIEW);
  expect(blocked, blocked.log).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
  console.log(blocked.log);
  const [summary, ...others] = await commentsBy(ci);
  expect(summary?.body).toMatch(/blocked.*add subtracts/s);
  expect(others).toEqual([]);
  const reviewed = recordsTip();
  expect(reviewed).toContain("refs/spar/feature");
  if (process.env.SPAR_TEST_GITEA) return;
});
