import fc from "fast-check";
import { expect, test } from "vitest";
import { readSubjects, SUBJECTS_TITLE } from "../../src/packet/read-subjects.ts";
import { runRound } from "../../src/series/run/run-round.ts";
import { fenced } from "../../src/support/safe-text.ts";
import { makeTeam, pull, push, REF } from "../ci/team.ts";
import { gateOf, runRoundIn, triageIn } from "../helpers/engine.ts";
import { makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";

const FIRST = "# Plan\n\n```\n## Diff\n```\n\nUse floats.\n";
const SECOND = FIRST.replace("floats", "integers");
const CHANGE = /## How the documents changed[\s\S]*\n-Use floats\.\n\+Use integers\.\n/;
const reviewers = [reviewer("a", { findings: [{ location: "PLAN.md:7" }] })];

test.each(["../PLAN.md", "PLAN.md"])("the edit of %s closes its defect, is shown, and is not pushed", async (plan) => {
  const { author, remote } = makeTeam({ reviewers });
  author.write({ [plan]: FIRST });
  await runRoundIn(author, { stage: "plan", subjects: [plan] });
  await expect(triageIn(author, "01-plan", "a-F1")).rejects.toThrow("is just as 01-plan reviewed it");
  author.write({ "other.js": "" });
  author.git("add", "other.js");
  author.git("commit", "--quiet", "--message", "Other work");
  await expect(triageIn(author, "01-plan", "a-F1")).rejects.toThrow("is just as 01-plan reviewed it");
  author.git("reset", "--quiet", "--hard", "HEAD~");
  author.git("clean", "-xfdq");
  const why = author.exists(plan) ? "is just as 01-plan reviewed it" : "cannot be read";
  await expect(triageIn(author, "01-plan", "a-F1")).rejects.toThrow(why);

  author.write({ [plan]: SECOND });
  await triageIn(author, "01-plan", "a-F1");
  expect((await gateOf(author)).reasons.join()).not.toContain("a-F1");
  await runRoundIn(author, { stage: "plan-delta" });
  expect(author.packet("02-plan-delta")).toMatch(CHANGE);
  expect((await runRound({ stage: "plan-delta" }, author.host)).isNew).toBe(false);
  await push(author);
  expect(remote.git("log", "--patch", REF)).not.toMatch(/floats|integers/);
});

test("a clone that never had the earlier text says so", async () => {
  const { author, clone } = makeTeam();
  author.write({ "../PLAN.md": FIRST });
  await runRoundIn(author, { stage: "plan", subjects: ["../PLAN.md"] });
  await push(author);
  const other = clone();
  await pull(other);
  other.write({ "../PLAN.md": SECOND });
  await runRoundIn(other, { stage: "plan-delta", subjects: ["../PLAN.md"] });
  expect(other.packet("02-plan-delta")).toContain("its earlier text is not on this machine");
});

test("a committed plan needs a committed fix, which only the diff shows", async () => {
  const project = makeProject({ change: { "PLAN.md": FIRST }, reviewers });
  await runRoundIn(project, { stage: "plan", subjects: ["PLAN.md"] });
  project.write({ "PLAN.md": SECOND });
  await expect(triageIn(project, "01-plan", "a-F1")).rejects.toThrow("already contained it");
  project.commit();
  await triageIn(project, "01-plan", "a-F1");
  await runRoundIn(project, { stage: "plan-delta" });
  expect(project.packet("02-plan-delta")).not.toContain("How the documents changed");
});

test("a plan is read back from its packet whatever fences and headings it has", () => {
  const line = fc.constantFrom("```", "````text", `## ${SUBJECTS_TITLE}`, "## Diff", "### a", "", "x ```");
  const text = fc.array(line).map((lines) => lines.map((each) => `${each}\n`).join(""));
  fc.assert(
    fc.property(text, fc.array(text, { minLength: 1 }), (other, texts) => {
      const subjects = texts.flatMap((each) => ["### PLAN.md", fenced(each)]);
      const blocks = ["## Criteria", fenced(other), `## ${SUBJECTS_TITLE}`, ...subjects, "## Diff", fenced(other)];
      expect(readSubjects(`${blocks.join("\n\n")}\n`)).toEqual(texts);
    }),
  );
});

test("a plan that is not where it was reviewed is fixed by a plan-delta of other text", async () => {
  const { author, clone } = makeTeam({ reviewers });
  author.write({ "../PLAN.md": FIRST });
  await runRoundIn(author, { stage: "plan", subjects: ["../PLAN.md"] });
  await push(author);
  const other = clone();
  await pull(other);
  other.write({ "../PLAN.md": SECOND });
  await expect(triageIn(other, "01-plan", "a-F1")).rejects.toMatchObject({
    hint: expect.stringContaining("plan-delta"),
  });
  await runRoundIn(other, { stage: "plan-delta", subjects: ["../PLAN.md"] });
  await triageIn(other, "01-plan", "a-F1");
  expect((await gateOf(other)).reasons.join()).not.toContain("01-plan: defect");
});

test("a plan that is committed under another name is fixed by that commit", async () => {
  const project = makeProject({ reviewers });
  project.write({ "PLAN.md": FIRST });
  await runRoundIn(project, { stage: "plan", subjects: ["PLAN.md"] });
  project.commit({ "PLAN.md": null, "docs/plan.md": SECOND });
  await triageIn(project, "01-plan", "a-F1");
  expect((await gateOf(project)).open_findings).toEqual([]);
});

test("a second plan-delta on the same commits is shown the first one's findings, and is not paid twice", async () => {
  const project = makeProject({ base: { ".jaekit/spar.toml": "caps.plan_delta = 3\n" }, reviewers });
  for (const [stage, text] of [
    ["plan", FIRST],
    ["plan-delta", SECOND],
    ["plan-delta", `${SECOND}Round.\n`],
  ] as const) {
    project.write({ "../PLAN.md": text });
    await runRoundIn(project, { stage, subjects: ["../PLAN.md"] });
  }
  expect(project.packet("03-plan-delta")).toContain("02-plan-delta/a-F1");
  expect((await runRound({ stage: "plan-delta" }, project.host)).isNew).toBe(false);
});

test("a plan that cannot be read is fixed neither by other files nor by its own old text", async () => {
  const project = makeProject({ reviewers });
  project.write({ "../PLAN.md": FIRST, "../B.md": "More.\n" });
  await runRoundIn(project, { stage: "plan", subjects: ["../PLAN.md", "../B.md"] });
  project.write({ "../PLAN.md": null });
  await runRoundIn(project, { stage: "plan-delta", subjects: ["../B.md"] });
  await expect(triageIn(project, "01-plan", "a-F1")).rejects.toThrow("nothing shows a fix");
  for (const file of ["other.js", "docs/PLAN.md"]) {
    project.commit({ [file]: FIRST });
    await expect(triageIn(project, "01-plan", "a-F1")).rejects.toThrow("nothing shows a fix");
  }
});
