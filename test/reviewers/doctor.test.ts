import fs from "node:fs";
import { describe, expect, test } from "vitest";
import type { ReviewerEntry } from "../../src/formats/schemas/config-files.ts";
import { diagnose } from "../../src/setup/doctor.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { forbidNestedSandbox } from "../helpers/hosts.ts";
import { lacksSandbox } from "../helpers/machine.ts";
import { makeProject, type Project } from "../helpers/project.ts";

const LOGGED_IN = `echo '1.0 {"loggedIn": true}'`;

function withCli(entry: ReviewerEntry, script: string, { sandbox = false } = {}): Project {
  const project = makeProject({ reviewers: [entry], sandbox });
  fs.writeFileSync(project.outside(`bin/${entry.preset}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return project;
}

/** The first reviewer's check, as one line. */
async function checkOf(project: Project): Promise<string> {
  return Object.values((await diagnose(project.host)).checks[2] ?? {}).join(" ");
}

test("doctor starts a CLI with a review's flags and no prompt", async () => {
  const script = `case "$*" in *--effort*) cat > ~/prompt; echo "error: unknown option --effort"; exit 1;; esac; ${LOGGED_IN}`;
  const project = withCli({ preset: "claude" }, script);
  expect(await checkOf(project)).toMatch(/problem .*flags: error: unknown option --effort/);
  expect(project.read("../home/prompt")).toBe("");
});

test.each([
  ["claude", ".claude/settings.json", '{"apiKeyHelper": "exit 1"}', /problem .*gets no key/],
  ["claude", ".claude/settings.json", "{", /problem .*not a valid JSON/],
  [
    "codex",
    ".codex/config.toml",
    'model_provider = "a"\nmodel_providers.a.env_key = "CORP"',
    /problem .*CORP is not set/,
  ],
])("doctor finds that %s cannot review with %s as %j", async (preset, file, content, expected) => {
  const project = withCli({ preset }, LOGGED_IN);
  project.write({ [`../home/${file}`]: content });
  expect(await checkOf(project)).toMatch(expected);
});

describe.skipIf(lacksSandbox())("in the sandbox", () => {
  test("a login in the keyring is out of reach, and doctor names the way out", async () => {
    const script = '[ "$1" != login ] || { [ "$DBUS_SESSION_BUS_ADDRESS" ] && [ -e "$XDG_RUNTIME_DIR/bus" ]; }';
    const project = withCli({ preset: "codex" }, script, { sandbox: true });
    project.write({ "../run/bus": "" });
    project.env.XDG_RUNTIME_DIR = project.outside("run");
    project.env.DBUS_SESSION_BUS_ADDRESS = `unix:path=${project.outside("run/bus")}`;
    expect(await checkOf(project)).toMatch(
      /problem .*not logged in \(only inside the sandbox\).*keyring.*sandbox = "off"/,
    );
    project.configure({ reviewers: [{ preset: "codex", sandbox: "off" }] });
    expect(await checkOf(project)).toMatch(/ok .*has a login/);
    project.configure({ reviewers: [{ preset: "agy", binary: project.outside("bin/codex") }] });
    expect(await checkOf(project)).toMatch(/warning .*login not checked.*keyring/);
  });

  test("a CLI that needs a hidden file does not start, and doctor says why", async () => {
    const project = withCli({ preset: "claude" }, `cat ~/.docker/needed && ${LOGGED_IN}`, { sandbox: true });
    project.write({ "../home/.docker/needed": "" });
    expect(await checkOf(project)).toMatch(/problem .*only inside the sandbox.*"readable"/);
  });

  test("where bubblewrap cannot nest, only codex does without it, and not if it is required", async () => {
    const project = withCli({ preset: "codex" }, "", { sandbox: true });
    forbidNestedSandbox(project.machine);
    const binary = project.outside("bin/codex");
    const strict = { name: "strict", preset: "codex", sandbox: "required" } as const;
    project.configure({ reviewers: [strict, { preset: "codex" }, { preset: "claude", binary }] });
    expect(await checkOf(project)).toMatch(/problem .*forbids a nested bubblewrap/);
    expect((await runRoundIn(project)).round.reviewers).toMatchObject({
      strict: { status: "unavailable", reason: expect.stringContaining("nested") },
      codex: { sandbox: "none", warnings: [expect.stringContaining("its own sandbox alone")] },
      claude: { sandbox: "bubblewrap", warnings: [] },
    });
  });
});
