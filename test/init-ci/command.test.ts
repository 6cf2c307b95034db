import fs from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CI_REVIEWERS } from "../../src/setup/ci/reviewers.ts";
import { makeTeam, verify } from "../ci/team.ts";
import { makeProject } from "../helpers/project.ts";
import vendors from "../vendors/clis/package.json";
import { GITLAB_SOURCE, initCi, SOURCE } from "./helpers.ts";

const CONFIG = ".jaekit/spar.toml";

test("the printed commands lead to a first pull request that passes, although it adds check paths", async () => {
  const { author } = makeTeam({ base: { "test/a.js": "" } });
  author.git("switch", "--quiet", "main");
  const { steps } = await initCi(author);
  for (const [program, ...args] of steps.flatMap(({ commands = [] }) => commands))
    await (program === "git" ? author.git(...args) : author.ok(...args));
  expect(author.git("show", `origin/add-spar:${CONFIG}`)).toContain('"test/**"');
  expect(await verify(author)).toMatchObject({ state: "complete" });
});

test("it needs no configuration, names the secrets, and changes nothing the second time", async () => {
  const project = makeProject({ base: { "src/a.js": "" } });
  project.write({ [project.configFile]: null });
  const args = ["init", "--ci", "github", "--source", SOURCE, "--reviewers", "claude, codex"];
  const { stdout } = await project.start(args, { cwd: "src" }).finished;
  expect(stdout).toMatch(/git commit.*ANTHROPIC_API_KEY, CODEX_API_KEY.*status check "spar".*CODEOWNERS/s);
  expect(project.exists(project.configFile)).toBe(false);
  project.write({ [CONFIG]: `\uFEFF${project.read(CONFIG).replaceAll("\n", "\r\n")}` });
  const before = project.fingerprint();
  expect((await project.ok(...args)).stdout.match(/^Kept .* needs nothing/gm)).toHaveLength(3);
  expect(await project.spar("init", "--source", SOURCE)).toMatchObject({ exitCode: 64 });
  expect(project.fingerprint()).toEqual(before);
});

test("files that exist are kept, and it says what they lack", async () => {
  const base = {
    [CONFIG]: 'block_on = "minor"\n[caps]\ncode = 9\n',
    ".gitlab-ci.yml": "stages: [.pre, build]\njob:\n  script: !reference [.a, b]\n",
  };
  const project = makeProject({ base, change: null });
  const { stdout } = await project.ok("init", "--ci", "gitlab", "--source", GITLAB_SOURCE);
  expect(stdout).toMatch(/- local: \.gitlab\/spar\.yml.*require_appeal = true.*count = "after-findings"/s);
  expect(stdout).not.toMatch(/block_on|\[caps\]/);
  expect(project.git("status", "--porcelain")).toBe("?? .gitlab/");
  expect(parse(project.read(".gitlab/spar.yml")).spar.stage).toBe("build");

  project.write({ ".gitlab-ci.yml": `include: /.gitlab/spar.yml\n${base[".gitlab-ci.yml"]}` });
  expect((await initCi(project, { forge: "gitlab", source: GITLAB_SOURCE })).files[1]?.state).toBe("ready");
});

test("nothing is written through a symlink", async () => {
  const project = makeProject({ change: null });
  fs.mkdirSync(project.outside("elsewhere"));
  for (const target of ["elsewhere", "missing"]) {
    fs.symlinkSync(project.outside(target), project.path(".jaekit"));
    const before = project.fingerprint();
    await expect(initCi(project)).rejects.toThrow('".jaekit" is a symlink');
    expect(project.fingerprint()).toEqual(before);
    fs.unlinkSync(project.path(".jaekit"));
  }
  fs.mkdirSync(project.path(".jaekit"));
  fs.symlinkSync(project.outside("missing"), project.path(CONFIG));
  expect((await initCi(project)).files.map(({ state }) => state)).toEqual(["new", "new", "other"]);
  expect(project.exists(project.outside("missing"))).toBe(false);
});

test("reviewers that CI cannot run are refused", async () => {
  const project = makeProject({ change: null });
  for (const reviewers of ["", "claude,native"])
    await expect(initCi(project, { source: SOURCE, reviewers })).rejects.toThrow("cannot install in CI");
  await expect(initCi(project, { forge: "gitlab", reviewers: "claude" })).rejects.toThrow("does not go with");
});

test("CI installs the reviewers at the versions that the vendor tests run", () => {
  const pinned = CI_REVIEWERS.map(({ npmPackage }) => npmPackage);
  const tested = Object.entries(vendors.dependencies).map((entry) => entry.join("@"));
  expect(tested).toEqual(expect.arrayContaining(pinned));
  const matrix = fs.readFileSync(new URL("../../examples/ci/matrix.yml", import.meta.url), "utf8");
  expect(pinned.filter((each) => !matrix.includes(each))).toEqual([]);
});
