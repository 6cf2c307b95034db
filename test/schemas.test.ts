import fs from "node:fs";
import { expect, test } from "vitest";
import { renderSchemas } from "../scripts/render-schemas.ts";
import { runRoundIn } from "./helpers/engine.ts";
import { BUGGY, FIXED, makeProject, SERIES } from "./helpers/project.ts";
import { reviewer } from "./helpers/reviewers.ts";
import { expectToMatchSchema } from "./helpers/schemas.ts";

test("schemas/ is what `npm run schemas` writes", async () => {
  const folder = new URL("../schemas/", import.meta.url);
  const files = fs.readdirSync(folder).map((name) => [name, fs.readFileSync(new URL(name, folder), "utf8")]);
  expect(Object.fromEntries(files)).toEqual(Object.fromEntries(await renderSchemas()));
});

test("everything that the commands write or print matches its schema", async () => {
  const project = makeProject({ change: BUGGY, reviewers: [reviewer("a"), { preset: "claude" }] });
  const quote = ["--user-quote", "go on"];
  const lastLine = (file: string) => JSON.parse(project.read(`${SERIES}/${file}`).trim().split("\n").at(-1) ?? "");

  expectToMatchSchema("run-output", await project.run("--standpoint", "claude=rounding"));
  expectToMatchSchema("round", project.round("01-candidate"));
  expectToMatchSchema("findings", JSON.parse(project.read(`${SERIES}/01-candidate/findings.json`)));
  expectToMatchSchema("config", JSON.parse((await project.ok("config")).stdout));
  expectToMatchSchema("status", await project.status());
  expectToMatchSchema("doctor", await project.json("doctor"));
  project.commit(FIXED);
  await project.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "it is meant to");
  expectToMatchSchema("ledger-line", lastLine("01-candidate/ledger.jsonl"));
  await project.ok("waive", "01-candidate", "claude", ...quote);
  expectToMatchSchema("waiver", lastLine("01-candidate/waivers.jsonl"));
  await project.ok("extend", SERIES, "--stage", "plan", "--by", "2", ...quote);
  expectToMatchSchema("extension", lastLine("extensions.jsonl"));
  expectToMatchSchema("gate", await project.gate());
  expectToMatchSchema("cap-report", JSON.parse((await project.ok("cap-report", "--format", "json")).stdout));
  await project.ok("restart", ...quote);
  expectToMatchSchema("restart", lastLine("restarts.jsonl"));
});

test("a round that names a later sandbox, or a later reason to leave a file out, can be read", async () => {
  const project = makeProject();
  const { round } = await runRoundIn(project);
  const later = {
    ...round,
    omitted: [{ path: "x", reason: "a later reason" }],
    reviewers: { a: { ...round.reviewers.a, sandbox: "a later sandbox" } },
  };
  project.write({ [`${SERIES}/01-candidate/round.json`]: JSON.stringify(later) });
  expect(await project.gate()).toMatchObject({ state: "complete", not_reviewed: later.omitted });
});
