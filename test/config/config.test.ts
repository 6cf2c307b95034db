import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import type { ConfigOverrides } from "../../src/config/applied-config.ts";
import { loadProjectConfig } from "../../src/config/project-config.ts";
import { workingTreeFiles } from "../../src/config/project-files.ts";
import { loadConfig } from "../../src/reviewers/load-config.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeMachine } from "../helpers/machine.ts";
import { BUGGY, makeProject, Project } from "../helpers/project.ts";

function setUp(user?: string | Buffer, projectFile?: string) {
  const project = new Project(makeMachine(), "repo");
  if (user !== undefined) project.configure(user);
  if (projectFile !== undefined) project.write({ ".jaekit/spar.toml": projectFile });
  const load = async (overrides?: ConfigOverrides) =>
    loadConfig(
      await loadProjectConfig({ read: workingTreeFiles(project.root), list: async () => [] }),
      project.host,
      overrides,
    );
  return {
    project,
    load,
    names: async (overrides?: ConfigOverrides) => (await load(overrides)).reviewers.map(({ name }) => name),
  };
}

const entry = (preset: string, rest = "") => `[[reviewers]]\npreset = "${preset}"\n${rest}\n`;

test("reviewers come from the first source that exists", async () => {
  const { project, load, names } = setUp();
  Object.assign(project.env, { SPAR_CONFIG: project.outside("own.toml"), XDG_CONFIG_HOME: project.outside("xdg") });
  expect(await names()).toEqual(["claude", "codex", "agy"]);
  project.write({ "../xdg/clean-review/config.json": '{"reviewers": ["codex"], "other": 1}' });
  expect((await load()).source).toMatchObject({
    kind: "clean-review",
    skipped: [project.outside("own.toml"), project.outside("xdg/jaekit/spar.toml"), project.configFile],
  });
  expect(await names()).toEqual(["codex"]);
  project.env.CLEAN_REVIEW_CONFIG = project.outside("clean.json");
  project.write({ "../clean.json": '{"reviewers": null}' });
  await expect(load()).rejects.toThrow("reviewers must be an array");
  project.configure(entry("gemini"));
  expect(await names()).toEqual(["gemini"]);
  project.write({ "../xdg/jaekit/spar.toml": "reviewers = []" });
  expect(await names()).toEqual(["native"]);
  project.write({ "../own.toml": "timeout_seconds = 5" });
  expect((await load()).reviewers.map(({ timeout_seconds }) => timeout_seconds)).toEqual([5, 5, 5]);
});

test("a model comes from the file, else the flag, else the preset, and the digest does not care which", async () => {
  const { project, load } = setUp(
    entry("claude", 'effort = ""') + entry("agy") + entry("agy", 'name = "two"\nfallback_model = "mine"'),
  );
  const choices = ["agy", "two"].map((reviewer) => ({ reviewer, key: "model", value: "big" }) as const);
  expect((await load()).reviewers[1]).toMatchObject({
    model_source: "preset",
    fallback_model: "gemini-3.8-flash-high",
  });
  const chosen = await load({ choices });
  expect(chosen.reviewers).toMatchObject([
    { model: "opus", model_source: "preset", effort: "", effort_source: "user" },
    { model: "big", model_source: "agent", fallback_model: undefined },
    { model: "big", fallback_model: "mine" },
  ]);
  expect(chosen.digest).not.toBe((await load()).digest);
  project.configure(
    entry("claude", 'effort = ""\nmodel = "opus"') +
      entry("agy", 'model = "big"\nfallback_model = ""') +
      entry("agy", 'name = "two"\nmodel = "big"\nfallback_model = "mine"'),
  );
  expect((await load()).digest).toBe(chosen.digest);
});

test("--reviewers replaces the list, but not what is required", async () => {
  const { load, names } = setUp(entry("claude", 'name = "mine"'));
  expect(await names({ reviewers: [" codex", "mine ", "codex"] })).toEqual(["codex", "mine"]);
  expect(await load({ reviewers: [""] })).toMatchObject({
    reviewers: [{ name: "native" }],
    configured_required: [{ name: "mine", preset: "claude" }],
  });
});

test("a relative program is found from the configuration's folder, never in the reviewed tree", async () => {
  const { project, load } = setUp(entry("command", 'argv = ["head/review.sh", "~/rules"]'));
  expect((await load()).reviewers[0]?.argv).toEqual([
    path.join(path.dirname(project.configFile), "head/review.sh"),
    `${project.machine.home}/rules`,
  ]);
});

test.each([
  ["colour = 1", ":1: colour is not a known key"],
  ["timeout_seconds = 0", ":1: timeout_seconds must be >= 1"],
  ['\n[[reviewers]]\nname = "x"', ":2: reviewers[0].preset is missing"],
  [entry("claude") + entry("bard"), ':5: reviewers[1].preset "bard" must be one of'],
  [entry("claude") + entry("codex", 'name = "Claude"'), ':6: reviewers[1].name "Claude" is used twice'],
  [entry("claude", 'name = "../x"'), ":3: reviewers[0].name"],
  [entry("claude", 'name = "Round.json.tmp"'), "something in a round folder"],
  [entry("command"), ":1: reviewers[0].argv must name the program"],
  [entry("claude", 'argv = [\n  "x",\n]'), ":3: reviewers[0].argv is not used by the claude preset"],
  [entry("agy", 'effort = "high"'), "effort is not used by the agy preset"],
  [entry("claude", "required = false"), "required is not used"],
  [entry("codex", 'model = "a"\nallowed_models = ["a"]'), ":4: reviewers[0].allowed_models cannot be set together"],
  [entry("codex", "allowed_efforts = []"), "must not be empty"],
  [entry("codex", 'model = "--yolo"'), 'starts with "-"'],
  [entry("codex", 'sandbox = "maybe"'), "must be one of: auto, required, off"],
  ['[[implementers]]\npreset = "native"', ":2: implementers[0].preset"],
  [`#${"x".repeat(1_000_000)}`, "over the limit of 1 MB"],
])("user file %# is refused at its line", async (text, message) => {
  await expect(setUp(text).load()).rejects.toThrow(message);
});

test.each([
  ["timeout = 5", /stand there are: .*timeout_seconds/],
  [entry("codex", 'modle = "a"'), /stand there are: .*preset.*model/],
  ["timeout_seconds = 0", /^Correct that line/],
])("the hint for %j names the known keys if the key is unknown", async (text, hint) => {
  await expect(setUp(text).load()).rejects.toMatchObject({ hint: expect.stringMatching(hint) });
});

test.each([
  ['angles = ["design"]\n[x.y]\nmodel = "m"', ":3: x.y.model is not allowed"],
  ['x = [{ binary = "sh" }]', ":1: x[0].binary is not allowed"],
  [entry("claude"), ":1: reviewers is not allowed"],
  ['sandbox = "off"', "sandbox is not a known key"],
  ["angles = []", "must not be empty"],
  ['angles = ["style"]', "must be one of"],
  ["[caps]\ncode = -1", ":2: caps.code"],
  ['check_paths = ["/abs"]', "is absolute"],
  ['exclude = ["a["]', "is malformed"],
  ['rules = ["missing.md"]', "not a file of the repository"],
  ['rules = ["../home/.gitconfig"]', "outside the repository"],
  ['criteria = ["link.md"]', "outside the repository"],
  ['rules = [".git/config"]', "outside the repository"],
])("project file %# is refused at its line", async (text, message) => {
  const { project, load } = setUp(undefined, text);
  fs.symlinkSync(project.outside("home/.gitconfig"), project.path("link.md"));
  await expect(load()).rejects.toThrow(message);
});

describe("files as people save them", () => {
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
  const WAYS: Record<string, (text: string) => string | Buffer> = {
    "a byte-order mark": (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    CR: (text) => text.replaceAll("\n", "\r"),
    "no final newline": (text) => text.trimEnd(),
    "UTF-16LE": utf16,
    "UTF-16BE": (text) => utf16(text).swap16(),
  };

  test("give the same configuration and the same packet", async () => {
    const project = makeProject();
    const files = {
      [project.configFile]: entry("claude", 'name = "c"'),
      ".jaekit/spar.toml": 'criteria = ["SPEC.md"]\n[caps]\ncode = 2\n',
      "SPEC.md": "# 명세\n\n- AC-9 adds\n",
    };
    const resultWith = async (save: (text: string) => string | Buffer) => {
      project.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)])));
      const { round } = await runRoundIn(project, { dryRun: true });
      return [round.config.digest, round.packet_sha256, round.links.criteria_ids];
    };
    const clean = await resultWith((text) => text);
    expect(clean[2]).toEqual(["AC-9"]);
    for (const [way, save] of Object.entries(WAYS)) expect(await resultWith(save), way).toEqual(clean);
  });

  test("or a message that names the cause", async () => {
    await expect(setUp(Buffer.from(entry("claude"), "utf16le")).load()).rejects.toThrow("is not UTF-8 text");
    await expect(setUp("[[reviewers]]\npreset = “claude”\n").load()).rejects.toMatchObject({
      hint: expect.stringContaining("straight quotes"),
    });
  });

  test("a spec with no AC-n id still lets a defect block", async () => {
    const project = makeProject({ base: { "SPEC.md": "It should add.\n" }, change: BUGGY });
    expect((await project.ok("run", "--criteria", "SPEC.md")).stderr).toContain("built-in criteria are added");
    expect((await project.gate()).open.defect).toBe(1);
  });
});
