import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { runRound } from "../../src/series/run/run-round.ts";
import { findExecutable } from "../../src/support/executable.ts";
import { shellLine } from "../../src/support/safe-text.ts";
import { binPath, waitUntil } from "../helpers/executable.ts";
import { lacks } from "../helpers/machine.ts";
import { makeProject, type Project, SERIES } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { makeReviewedProject, numbered } from "../report/sample.ts";

const TMUX = findExecutable("tmux", process.env);

function ledgerOf(project: Project): object[] {
  const lines = project.read(`${SERIES}/01-candidate/ledger.jsonl`).trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line));
}

/** `spar triage` in a terminal, on a tmux server of this test's own. */
function startInTerminal(project: Project) {
  const tmux = (...args: string[]) =>
    execFileSync(TMUX ?? "", ["-S", project.outside("tmux"), "-f", "/dev/null", ...args], {
      cwd: project.root,
      env: { ...project.env, SHELL: "/bin/sh" },
      encoding: "utf8",
    });
  tmux("new-session", "-d", "-x120", "-y250", `${shellLine(["node", binPath("spar"), "triage"])}; echo "exit $?"; cat`);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  // The library marks the question that is being asked with a filled diamond.
  const isAsking = (question: string) =>
    screen()
      .split(/^[◆*] {2}/m)[1]
      ?.startsWith(question) ?? false;
  async function answer(question: string, ...keys: string[]): Promise<void> {
    await waitUntil(() => isAsking(question), question);
    const asked = screen();
    tmux("send-keys", ...keys);
    await waitUntil(() => screen().split(/^[◇■ox] {2}/m).length > asked.split(/^[◇■ox] {2}/m).length, question);
  }
  return { screen, answer };
}

test.skipIf(lacks("tmux", TMUX !== undefined))("on a terminal, triage walks through the open groups", async () => {
  const project = await makeReviewedProject();
  project.commit({ "tax.js": numbered(40) });
  const { screen, answer } = startInTerminal(project);

  const prove = async (...keys: string[]) => {
    await answer("What becomes", "Enter");
    await answer("Which commit", "Enter");
    await answer("Which command", ...keys, "Enter");
    await answer("Which new or changed tests", "Enter");
    await answer("Close b-F1", "Enter");
  };
  await prove("echo");
  expect(screen()).toMatch(/defect {2}tax.js:5 .*a, b agree[\s\S]+> +5 \+ return Math.floor[\s\S]+b-F1: Floor/);
  await prove("; ! grep floor tax.js");
  expect(screen()).toContain("Not recorded: The check passes without the fix");

  await answer("What becomes", "Down", "Down", "Enter");
  await answer("What shows", "C-c");
  await answer("What becomes", "Down", "Down", "Enter");
  await answer("What shows", "It is on line 32", "Enter");
  await answer("What becomes", "Up", "Up", "Enter");
  await answer("What becomes", "Enter");
  await answer("Your decision", "Gifts are taxed", "Enter");
  await waitUntil(() => screen().includes("exit 0"));

  expect(screen()).toContain("\\u001b[2J");
  expect(screen()).not.toContain("Warning");
  expect(screen()).toMatch(/Still open: 1.\nNext: spar triage 01-candidate a-F3/);
  expect(ledgerOf(project)).toMatchObject([
    { finding: "a-F2", disposition: "fix", proof: { command: "echo; ! grep floor tax.js" } },
    { finding: "b-F1", disposition: "duplicate", of: "a-F2" },
    { finding: "a-F1", disposition: "reject", evidence: "It is on line 32" },
    { finding: "a-F4", disposition: "answer", user_quote: "Gifts are taxed" },
  ]);
});

test("without a terminal, triage needs all of its arguments", async () => {
  const project = makeProject();
  await expectRefusal(project, ["triage"], 64, "terminal");
  await expectRefusal(project, ["triage", "01-candidate", "a-F1"], 64, "a disposition");
});

test("--group closes and prints the untriaged members of the same class, and no others", async () => {
  const same = { claim: "add subtracts its second argument instead of adding it." };
  const findings = { a: same, b: same, c: same, d: { ...same, proposed_class: "requirement-question" as const } };
  const project = makeProject({
    reviewers: Object.entries(findings).map(([name, finding]) => reviewer(name, { findings: [finding] })),
  });
  const { recorded } = await runRound({}, project.host);
  expect(recorded.findings.map(({ group }) => group)).toEqual(Array(4).fill("a-F1"));
  await project.ok("triage", "01-candidate", "c-F1", "reject", "--evidence", "on its own");

  const { stdout } = await project.ok("triage", "01-candidate", "b-F1", "reject", "--evidence", "it adds", "--group");
  expect(stdout).toBe(`b-F1: rejected: it adds\na-F1: duplicate of b-F1 (${same.claim})\n`);
  expect((await project.gate()).open_findings.map(({ id }) => id)).toEqual(["d-F1"]);
});
