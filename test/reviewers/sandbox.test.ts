import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import type { ReviewerEntry } from "../../src/formats/schemas/config-files.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { waitUntil } from "../helpers/executable.ts";
import { useFnm } from "../helpers/hosts.ts";
import { lacksSandbox } from "../helpers/machine.ts";
import { makeProject, type Project, SERIES } from "../helpers/project.ts";
import { shellReviewer } from "../helpers/reviewers.ts";

/** Runs each shell line in a reviewer, and returns the names of those that succeeded. */
async function whatSucceeds(project: Project, attempts: Record<string, string>, entry: Partial<ReviewerEntry> = {}) {
  const script = Object.entries(attempts).map(
    ([name, line]) => `if (${line}) >/dev/null 2>&1; then echo ${name} >&2; fi;`,
  );
  const name = entry.sandbox ?? "auto";
  project.configure({ reviewers: [shellReviewer(name, `${script.join(" ")} review`, entry)] });
  const { round } = await project.run("--out", project.outside(`series-${name}/round`));
  const record = project.round(round).reviewers[name];
  return { record, succeeded: project.read(`${round}/${name}/stderr.txt`).split("\n").filter(Boolean) };
}

describe.skipIf(lacksSandbox())("a sandboxed reviewer", () => {
  test("can still wrap a CLI that got its preset after the first release", async () => {
    const project = makeProject({ sandbox: true });
    const login = `${project.machine.home}/.copilot/config.json`;
    project.write({ [login]: "dummy\n" });
    // The test's home lies in /tmp, which the sandbox replaces.
    const { succeeded } = await whatSucceeds(
      project,
      { read: `grep dummy ${login}` },
      { readable: [project.machine.home] },
    );
    expect(succeeded).toEqual(["read"]);
  });

  test("cannot read the keys in another vendor's settings", async () => {
    const project = makeProject({ sandbox: true });
    const { home } = project.machine;
    const names = [".config/opencode/opencode.json", ".opencode/opencode.jsonc", "own.json", "providers.json", "notes"];
    project.write(Object.fromEntries(names.map((name) => [`${home}/${name}`, "dummy\n"])));
    Object.assign(project.env, {
      OPENCODE_CONFIG: `${home}/own.json`,
      COPILOT_PROVIDERS_CONFIG: `${home}/providers.json`,
    });
    const script = `#!/bin/sh\ncd ${home} && grep -ls dummy ${names.join(" ")} >&2\n`;
    fs.writeFileSync(project.outside("bin/claude"), script, { mode: 0o755 });
    project.commit({ "more.txt": "more\n" });
    project.configure({ reviewers: [{ preset: "claude", readable: [home] }] });
    const { round } = await project.run();
    expect(project.read(`${round}/claude/stderr.txt`)).toBe("notes\n");
  });

  test("cannot write to its workspace or read what is private, all of which it can without the sandbox", async () => {
    const project = makeProject({ sandbox: true, base: { ".gitignore": ".env\n" } });
    const { home } = project.machine;
    const secrets = [
      ".ssh/id_dummy",
      ".aws/credentials",
      ".netrc",
      ".config/gh/hosts.yml",
      ".codex/auth.json",
      ".claude.json",
    ].map((name) => `${home}/${name}`);
    const privateFiles = [
      ...secrets,
      project.path(".env"),
      project.path(`${SERIES}/notes`),
      project.path(".git/spar/series/feature/notes"),
      project.outside("tmp/other"),
    ];
    project.write(Object.fromEntries(privateFiles.map((file) => [file, "dummy\n"])));
    const attempts = {
      ...Object.fromEntries(privateFiles.map((file, index) => [`read-${index}`, `grep dummy ${file}`])),
      "read-git": `cat ${project.path(".git/HEAD")}`,
      edit: "chmod u+w head/app.js && echo x > head/app.js",
      create: "chmod u+w head && touch head/new",
      "write-home": `touch ${home}/new`,
      "write-repo": `touch ${project.path("new")}`,
      "see-spar": `kill -0 ${process.pid}`,
      "replace-input": 'rm "$(dirname "$PROMPT")/schema.json"',
    };

    expect(await whatSucceeds(project, attempts)).toMatchObject({
      record: { status: "completed", sandbox: "bubblewrap" },
      succeeded: [],
    });
    expect(await whatSucceeds(project, attempts, { sandbox: "off" })).toMatchObject({
      record: { status: "workspace_modified", sandbox: "none" },
      succeeded: Object.keys(attempts),
    });
  });

  test("cannot read the credentials that git's configuration leads to, and can still run git", async () => {
    const project = makeProject({ sandbox: true });
    project.env.RUNNER_TEMP = project.outside("runner");
    const token = "[http]\nextraheader = dummy\n";
    const files = {
      "../runner/git-credentials-1.config": token,
      "../runner/git-credentials-of-another-checkout.config": token,
      "../home/elsewhere.inc": "# dummy\n[include]\npath = deeper/nested.inc\n",
      "../home/deeper/nested.inc":
        "# dummy\n[include]\npath = ../elsewhere.inc\n[credential]\nhelper = store --file=~/store\n",
      "../home/always.inc": "# dummy\n",
      "../home/broken.inc": "[dummy",
      "../home/store": "dummy\n",
      "../home/my tokens": "dummy\n",
      "../home/cookies": "dummy\n",
      "../home/.config/git/config": '[url "https://me:dummy@example.invalid/"]\ninsteadOf = work:\n',
    };
    project.write(files);
    project.git(
      "config",
      `includeIf.gitdir:${project.path(".git")}.path`,
      project.outside("runner/git-credentials-1.config"),
    );
    project.git("config", "includeIf.gitdir:/nowhere/.path", "~/elsewhere.inc");
    project.git("config", "includeIf.onbranch:none.path", "../../home/broken.inc");
    project.git("config", "--global", "include.path", "always.inc");
    project.git("config", "credential.https://example.invalid.helper", 'store --file "$HOME/my tokens"');
    project.git("config", "http.cookieFile", "~/cookies");
    const attempts = {
      ...Object.fromEntries(
        Object.keys(files).map((file, index) => [`read-${index}`, `grep dummy "${project.path(file)}"`]),
      ),
      git: "git config user.name",
    };
    expect((await whatSucceeds(project, attempts)).succeeded).toEqual(["git"]);
    expect((await whatSucceeds(project, attempts, { sandbox: "off" })).succeeded).toEqual(Object.keys(attempts));
  });

  test("finds the tools that fnm links from $XDG_RUNTIME_DIR, and nothing else there", async () => {
    const project = makeProject({ sandbox: true });
    useFnm(project);
    project.write({ "../run/private": "dummy\n" });
    const attempts = {
      node: "env node -e 0",
      other: "env uname",
      private: `grep dummy ${project.outside("run/private")}`,
    };
    expect((await whatSucceeds(project, attempts)).succeeded).toEqual(["node", "other"]);
  });

  test("keeps its scratch space, its output folder, its program and what the user grants", async () => {
    const project = makeProject({ sandbox: true });
    project.write({ "../home/.aws/config": "dummy\n", "../cache/keep": "" });
    const attempts = {
      scratch: 'touch /tmp/x "$TMPDIR/x"',
      output: 'touch "$(dirname "$PROMPT")/notes"',
      readable: "grep dummy ~/.aws/config",
      writable: `touch ${project.outside("cache/new")}`,
      "no-capabilities": "grep 'CapEff:.0000000000000000' /proc/self/status",
    };
    const { succeeded } = await whatSucceeds(project, attempts, {
      readable: ["~/.aws"],
      writable: [project.outside("cache")],
    });
    expect([succeeded, project.exists("../cache/new"), project.exists("../tmp/x")]).toEqual([
      Object.keys(attempts),
      true,
      false,
    ]);

    project.write({ "tools/real.sh": '#!/bin/sh\ncat "$1" >&2\n', "tools/data": "named in argv" });
    fs.chmodSync(project.path("tools/real.sh"), 0o755);
    fs.symlinkSync("real.sh", project.path("tools/link.sh"));
    project.configure({
      reviewers: [{ preset: "command", argv: [project.path("tools/link.sh"), project.path("tools/data")] }],
    });
    expect((await runRoundIn(project)).round.reviewers.command?.reason).toContain("named in argv");
  });

  test("reaches the network unless network = false, and never the SSH agent", async () => {
    const project = makeProject({ sandbox: true });
    project.env.SSH_AUTH_SOCK = project.outside("agent.sock");
    const [tcp, agent] = [net.createServer((socket) => socket.end()), net.createServer((socket) => socket.end())];
    onTestFinished(() => void [tcp.close(), agent.close()]);
    await new Promise<void>((resolve) =>
      tcp.listen(0, "127.0.0.1", () => agent.listen(project.env.SSH_AUTH_SOCK, resolve)),
    );
    const connect = (target: string) => `node -e 'require("net").connect(${target})'`;
    const attempts = {
      tcp: connect(`${(tcp.address() as net.AddressInfo).port}, "127.0.0.1"`),
      agent: connect("process.env.SSH_AUTH_SOCK"),
    };
    expect((await whatSucceeds(project, attempts, { sandbox: "off" })).succeeded).toEqual(["tcp", "agent"]);
    expect((await whatSucceeds(project, attempts)).succeeded).toEqual(["tcp"]);
    expect((await whatSucceeds(project, attempts, { sandbox: "required", network: false })).succeeded).toEqual([]);
  });

  test.each(["its timeout", "a kill -9 of spar"])(
    "does not outlive %s, even in a session of its own",
    async (ending) => {
      const project = makeProject({ sandbox: true });
      const pulse = project.outside("pulse/beats");
      project.write({ [pulse]: "" });
      const script = `setsid sh -c 'for i in $(yes | head -n 3000); do echo >> ${pulse}; sleep 0.02; done' & wait`;
      project.configure({
        reviewers: [
          shellReviewer("a", script, {
            timeout_seconds: ending === "its timeout" ? 2 : 100,
            writable: [project.outside("pulse")],
          }),
        ],
      });
      const { child, finished } = project.start(["run"]);
      await waitUntil(() => project.read(pulse) !== "");
      if (ending !== "its timeout") child.kill("SIGKILL");
      await finished;
      await sleep(300);
      const last = project.read(pulse);
      await sleep(300);
      expect(project.read(pulse)).toBe(last);
    },
  );
});
