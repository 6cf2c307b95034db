import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { noise } from "../../helpers/contents.ts";
import type { Finished } from "../../helpers/executable.ts";
import type { Project } from "../../helpers/project.ts";
import { ADD_BROKEN, audit, finding, fix, jeffy, LOST_SIGN, makeCalculator, script } from "../jeffy/helpers.ts";
import { Loop } from "../persist/harness.ts";

const BEGIN = ': > "$HOME/begun"';
const MOMENTS = 2000;

const LOOPS = {
  jeffy(flags: string[]) {
    const project = makeCalculator({ "notes.txt": "" });
    const broken = { ...fix(ADD_BROKEN), shell: BEGIN };
    // It appends. An agent that overwrites a file loses the user's last edit itself, which no loop can prevent.
    const blocked = { ...fix({}, "blocked"), shell: "echo '# half' >> calc.sh" };
    script(project, [audit([LOST_SIGN, finding("High", "a typo")]), broken, blocked]);
    return { project, files: ["notes.txt", "calc.sh"], run: () => jeffy(project, "3", "--highs", ...flags) };
  },
  persist(flags: string[]) {
    const steps = [`${BEGIN}; echo 1 > other.txt`, "echo done > AC-1.txt"];
    const { project } = new Loop({ reviewers: "ab", steps, files: { "notes.txt": "" } });
    const run = () => project.spar("persist", "--criteria", "SPEC.md", "--yes", ...flags);
    return { project, files: ["notes.txt", "SPEC.md"], run };
  },
};

/** The user acts just before seeded ones of the loop's git calls, which reaches the middle of a commit or a revert too. */
function keepUserBusy(project: Project, files: string[], seed: number, commitsFrom: number): void {
  const shim = path.join(project.machine.bin, "git");
  const git = fs.realpathSync(shim);
  const actions = [...noise(String(seed), MOMENTS)].flatMap((byte, moment) => {
    if (byte >= 32) return [];
    const file = byte % 3 === 2 ? `new-${moment}.txt` : files[byte % 3];
    const write = `echo "# mine-${moment}." >> ${file}; echo "mine-${moment}." >> "$HOME/written"`;
    const commit = moment >= commitsFrom ? `; ${git} add ${file} && ${git} commit -qm mine ${file}` : "";
    return `${moment}) ${write}${commit};;`;
  });
  const act = `printf x >> "$HOME/calls"; read -r calls < "$HOME/calls"; case \${#calls} in\n${actions.join("\n")}\nesac`;
  const asUser = `cd ${project.root}; unset GIT_INDEX_FILE GIT_DIR GIT_OBJECT_DIRECTORY GIT_REFLOG_ACTION`;
  fs.rmSync(shim);
  const text = `#!/bin/sh\n[ -e "$HOME/begun" ] && (${asUser}; ${act}) < /dev/null > /dev/null 2>&1\nexec ${git} "$@"\n`;
  fs.writeFileSync(shim, text, { mode: 0o755 });
}

function findLost(project: Project, { stdout, stderr }: Finished): string[] {
  project.write({ "../home/begun": null });
  const inTree = fs.readdirSync(project.root, { withFileTypes: true }).filter((entry) => entry.isFile());
  const refs = `${stdout}${stderr}`.match(/refs\/spar-kept\/[\w-]+/g) ?? [];
  const kept = refs.length > 0 ? project.git("log", "--patch", ...refs) : "";
  const found = kept + inTree.map(({ name }) => project.read(name)).join("");
  const written = project.read("../home/written").trim().split("\n");
  expect(written.length).toBeGreaterThan(2);
  return written.filter((text) => !found.includes(text));
}

test.each([
  ["jeffy", 1, MOMENTS],
  ["jeffy", 2, 45],
  ["jeffy", 3, 110],
  ["persist", 4, MOMENTS],
  ["persist", 5, 40],
] as const)("%s loses nothing that the user writes meanwhile (seed %i)", async (name, seed, commitsFrom) => {
  const { project, files, run } = LOOPS[name]([]);
  keepUserBusy(project, files, seed, commitsFrom);
  const finished = await run();
  expect(findLost(project, finished)).toEqual([]);
  expect(finished.stdout + finished.stderr).toContain(commitsFrom < MOMENTS ? "HEAD has moved" : "Set aside");
});

test.each([
  ["jeffy", 6, 4],
  ["persist", 7, 0],
] as const)("%s --isolate neither touches nor takes the user's work (seed %i)", async (name, seed, exitCode) => {
  const { project, files, run } = LOOPS[name](["--isolate"]);
  keepUserBusy(project, files, seed, 60);
  const finished = await run();
  expect(findLost(project, { ...finished, stdout: "", stderr: "" })).toEqual([]);
  expect(finished.exitCode).toBe(exitCode);
  const [, branch = ""] = /The work is on the branch ([\w-]+)/.exec(finished.stdout) ?? [];
  expect(project.git("log", "--patch", branch)).not.toContain("mine");
  expect(project.git("log", "--format=%s", `${branch}..HEAD`)).toMatch(/^(mine\n?)+$/);
});
