// Usage: spar demo [--models]
// Takes a small branch with two real bugs through a review, an appeal, a fix and the gate, with the real executable.
// The reviewer is ../reviewer/run-examples.mjs, or with --models your own. Edit change/ or fix/ for another outcome.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = fileURLToPath(new URL(".", import.meta.url));
const { models } = parseArgs({ options: { models: { type: "boolean" } } }).values;
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "spar-demo-")));
const repo = path.join(folder, "shop");
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
if (!models) env.SPAR_CONFIG = writeOfflineConfig();

say("A branch makes shipping free from 50 on, or means to.");
fs.mkdirSync(repo);
git("init", "--quiet", "--initial-branch=main");
commit("base", "Charge for shipping");
git("switch", "--quiet", "--create", "free-shipping");
commit("change", "Make shipping free from 50 on");
spar(["run", "--criteria", "SPEC.md", "--purpose", "Orders of 50 or more ship for free."]);

say('The gate judges the review. This project sets block_on = "major", so a minor defect is only advisory.');
if (spar(["gate"], [0, 4]) === 0) end("The reviewers found nothing that blocks, so the branch may be merged.", 0);
const defect = openFindings().find((finding) => finding.class === "defect");
if (!defect) end('No defect is open, but something else blocks. Go on with "spar status".', 0);

say("The author waves the defect away. The project sets require_appeal, so a reviewer has the last word.");
spar(["triage", defect.id, "reject", "--evidence", "works for me"]);
spar(["appeal"], models ? [0, 1] : [0]);
if (spar(["gate"], [0, 4]) === 0) end("The rejection was upheld, so the branch may be merged.", 0);

say("Commit a fix. It is new code, so it is reviewed, and the reviewers check the earlier defects again.");
commit("fix", "Include 50 itself");
spar(["run"]);

say("Close what they found fixed.");
// This is refused (65) if they found nothing fixed. Real models may also find more than the planted bugs.
spar(["triage", "--fixed"], [0, 65]);
if (spar(["gate"], [0, 3, 4]) === 0) end('The branch may be merged. "spar report --open" shows all this as a page.', 0);
end('The reviewers want more. Go on with "spar status".', models ? 0 : 1);

function writeOfflineConfig() {
  const file = path.join(folder, "spar.toml");
  const argv = [process.execPath, path.join(here, "../reviewer/run-examples.mjs"), "{prompt}"];
  fs.writeFileSync(
    file,
    `[[reviewers]]\nname = "examples"\npreset = "command"\nrequired = true\nargv = ${JSON.stringify(argv)}\n`,
  );
  return file;
}

/**
 * Shows a command and runs it.
 * @param {string[]} args
 */
function spar(args, expectedCodes = [0]) {
  console.log(`\n$ spar ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`);
  const { status } = runSpar(args, "inherit");
  if (status === null || !expectedCodes.includes(status))
    end(`That ended with exit code ${status}, so the demo stops here.`, 1);
  return status;
}

/** @returns {{ id: string, class: string }[]} */
function openFindings() {
  return JSON.parse(runSpar(["status", "--json"], "pipe").stdout).open_findings;
}

/**
 * @param {string[]} args
 * @param {"inherit" | "pipe"} stdio
 */
function runSpar(args, stdio) {
  return spawnSync(process.execPath, [path.join(here, "../../bin/spar.cjs"), ...args], {
    cwd: repo,
    env,
    stdio,
    encoding: "utf8",
  });
}

/**
 * @param {string} files A folder beside this script.
 * @param {string} message
 */
function commit(files, message) {
  const source = path.join(here, files);
  // A plain copy would be as read-only as the installed package may be.
  for (const file of fs.readdirSync(source, { recursive: true, encoding: "utf8" })) {
    if (fs.statSync(path.join(source, file)).isDirectory()) fs.mkdirSync(path.join(repo, file), { recursive: true });
    else fs.writeFileSync(path.join(repo, file), fs.readFileSync(path.join(source, file)));
  }
  git("add", "--all");
  git("commit", "--quiet", "--message", message);
  console.log(`$ git commit -m "${message}"`);
}

/** @param {string[]} args */
function git(...args) {
  const settings = [
    "user.name=Demo",
    "user.email=demo@example.invalid",
    "commit.gpgsign=false",
    "core.hooksPath=/dev/null",
  ];
  const { status } = spawnSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: repo,
    env,
    stdio: "inherit",
  });
  if (status !== 0) end("git failed. The demo needs git 2.39 or later.", 1);
}

/** @param {string} text */
function say(text) {
  console.log(`\n# ${text}`);
}

/**
 * @param {string} text
 * @param {number} exitCode
 * @returns {never}
 */
function end(text, exitCode) {
  say(`${text}\n# The repository and its records are in ${repo}`);
  process.exit(exitCode);
}
