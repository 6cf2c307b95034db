import { expect, test } from "vitest";
import { asObject } from "../../src/support/json.ts";
import { pull, seriesOf } from "../ci/team.ts";
import { BUGGY, makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { hostProject, REPO } from "./hosted-project.ts";

const REVIEW = { mode: "review", reviewers: "a" };
const RESPOND = { mode: "respond" };

test("on a real Gitea, a pull request goes from blocked, through a maintainer's comment, to complete", {
  timeout: 600_000,
}, async () => {
  const author = makeProject({ change: null });
  author.git("branch", "release");
  author.commit({ "cart.js": "export {};\n" });
  author.git("switch", "--quiet", "--create", "feature");
  author.commit(BUGGY);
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

  await comment(stranger, "<!-- spar-report -->\nThis only looks like the summary.");
  const blocked = await runJob(opened, REVIEW);
  expect(blocked, blocked.log).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
  const [summary, ...others] = await commentsBy(ci);
  expect(summary?.body).toMatch(/blocked.*add subtracts/s);
  expect(others).toEqual([]);
  const reviewed = recordsTip();
  expect(reviewed).toContain("refs/spar/feature");

  for (const account of [stranger, reader]) {
    const ignored = await runJob(await comment(account, "/spar reject a-F1 trust me"), RESPOND);
    expect(ignored.log).toContain(`${account.login} has no write permission`);
    expect(recordsTip()).toBe(reviewed);
  }
  expect(await runJob(opened, {}, { attempt: 2 })).toMatchObject({ exitCode: 4 });

  const command = await comment(maintainer, "/spar reject a-F1 the cart adds negative amounts");
  const obeyed = await runJob(command, RESPOND);
  expect(obeyed, obeyed.log).toMatchObject({ exitCode: 0 });
  await pull(author);
  const { rounds } = seriesOf(author);
  expect(rounds.map(({ round }) => round.purpose?.text)).toEqual(["Add add\n\nFor the cart."]);
  expect(rounds[0]?.ledger.at(-1)).toMatchObject({
    disposition: "reject",
    user_quote: "the cart adds negative amounts",
    quote_source: { login: "maintainer", url: asObject(command.event.comment).html_url },
  });
  const [answered, rejected] = [await commentsBy(ci), recordsTip()];
  expect(answered.at(-1)?.body).toMatch(/Recorded and pushed.*a-F1/);

  expect(await runJob(command, RESPOND)).toMatchObject({ exitCode: 0 });
  expect([await commentsBy(ci), recordsTip()]).toEqual([answered, rejected]);

  const passed = await runJob(opened, REVIEW, { attempt: 3 });
  expect(passed, passed.log).toMatchObject({ exitCode: 0, output: "state=complete\n" });
  const updated = { id: summary?.id, body: expect.stringContaining("spar: complete") };
  expect(await commentsBy(ci)).toMatchObject([updated, ...answered.slice(1)]);
  expect(author.read(starts).trim().split("\n")).toHaveLength(1);

  // The same head brings more into a branch that lacks main's last commit, and nobody has reviewed that.
  await gitea.call(maintainer, `PATCH ${REPO}/pulls/1`, { base: "release" });
  for (const event of [await takePullEvent("edited"), opened])
    expect(await runJob(event, {}, { attempt: 4 })).toMatchObject({ exitCode: 4, output: "state=blocked\n" });
  await runJob(opened, REVIEW, { attempt: 5 });
  expect(author.read(starts).trim().split("\n")).toHaveLength(2);
});
