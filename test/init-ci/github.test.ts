import fs from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { TARBALL } from "../../src/setup/ci/source/tarball.ts";
import { runScript } from "../ci/runner.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { initCi, pack, provideTools, SOURCE } from "./helpers.ts";

const read = (project: Project, name: string) => project.read(`.github/workflows/${name}.yml`);

test.each([
  [undefined, "read", "verify"],
  ["claude,gemini", "write", "review"],
])(
  "with the reviewers %s, the check is never skipped and the comments' job gets no key",
  async (reviewers, contents, mode) => {
    const project = makeProject({ change: null });
    await initCi(project, { source: SOURCE, reviewers });
    const check = parse(read(project, "spar"));
    expect(check.on).toEqual({ pull_request: { types: expect.arrayContaining(["edited"]) }, merge_group: null });
    expect(check.permissions).toEqual({ contents, "pull-requests": "write" });
    expect(check.concurrency["cancel-in-progress"]).toBe(false);
    expect(check.jobs.spar.steps.at(-1)).toMatchObject({ uses: SOURCE, with: { mode } });
    expect(read(project, "spar")).not.toMatch(/\bif:/);
    expect(read(project, "spar").match(/(?<=secrets\.)\w+/g)).toEqual(
      reviewers ? ["ANTHROPIC_API_KEY", "GEMINI_API_KEY"] : null,
    );

    const comments = parse(read(project, "spar-comments"));
    expect(comments.permissions).toEqual({ contents: "write", "pull-requests": "write", actions: "write" });
    expect(comments.jobs.respond.steps[1].with.ref).toContain("default_branch");
    expect(read(project, "spar-comments")).not.toMatch(/secrets\.|concurrency:/);
  },
);

test("only the pull request that brings the workflow is judged by its own tarball", async () => {
  const project = makeProject();
  const source = pack(project);
  expect((await initCi(project, { source })).steps[0]?.text).not.toContain("alone");
  project.commit();
  const { installed } = provideTools(project);
  const { run } = parse(read(project, "spar")).jobs.spar.steps.at(-2);
  const install = (FROM: string) => runScript(project, run, { FROM, RUNNER_TEMP: project.outside("tmp") });
  expect(await install("main")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("::warning::") });

  project.git("branch", "set-up");
  project.commit({ [TARBALL]: null });
  project.git("branch", "lost");
  project.commit({ [TARBALL]: "another judge" });
  expect(await install("set-up")).toMatchObject({ exitCode: 0, stdout: "" });
  for (const base of ["lost", "no-such-branch"]) expect((await install(base)).exitCode).not.toBe(0);
  expect((await install("lost")).stdout).toContain("Merge that file alone first");
  expect(fs.readFileSync(installed)).toEqual(fs.readFileSync(source));
});

test("a base that has the check and no tarball is told to merge the tarball first", async () => {
  const project = makeProject({ base: { ".github/workflows/spar.yml": "name: old\n" }, change: null });
  const { steps } = await initCi(project, { source: pack(project) });
  expect(steps[0]?.text).toContain(`merge ${TARBALL} alone`);
});
