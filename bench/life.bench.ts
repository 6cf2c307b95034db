import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { sum } from "../src/support/collections.ts";
import type { Figure } from "./figure.ts";
import { command, execute, ratio, timeInTurns } from "./measure.ts";
import { type BenchRepository, generatedPath, withRepository } from "./repository.ts";
import { SPAR } from "./round-work.ts";

const CHANGED_FILES = 10;
const LARGE_CHANGE = 5000;

/** What a pull request has cost. */
interface Cost {
  calls: number;
  bytes: number;
  extensions: number;
  /** The diff of the last packet, and that of the whole change. */
  lastDiffBytes: number;
  wholeDiffBytes: number;
}

export default async function life(): Promise<Figure[]> {
  const carried = await withRepository(CHANGED_FILES, (repository) => liveThrough(repository, true));
  const plain = await withRepository(CHANGED_FILES, (repository) => liveThrough(repository, false));
  const describe = ({ calls, bytes, extensions }: Cost) => `${calls} calls, ${bytes} bytes, ${extensions} extensions`;
  return [
    {
      name: "reviewer calls in the life of a pull request",
      value: carried.calls,
      unit: "",
      target: { atMost: 6 },
      detail: `${describe(carried)}; with carry_reviews = false ${describe(plain)}`,
    },
    { name: "extensions of the cap", value: carried.extensions, unit: "", target: { atMost: 0 } },
    {
      name: "the conflict's diff against the whole",
      value: (100 * carried.lastDiffBytes) / carried.wholeDiffBytes,
      unit: "%",
      target: { atMost: 20 },
      detail: `${carried.lastDiffBytes} of ${carried.wholeDiffBytes} bytes`,
    },
    await withRepository(LARGE_CHANGE, judgeLargeChange),
  ];
}

/** Review, fix, reword, rebase, merge main, squash and a conflict, each followed by a run and a complete gate. */
function liveThrough(repository: BenchRepository, carries: boolean): Cost {
  const { git, cwd, folder } = repository;
  const spar = (...args: string[]) => execute([...SPAR, ...args], repository);
  const log = path.join(folder, "calls");
  const script = fileURLToPath(new URL("counting-reviewer.sh", import.meta.url));
  const argv = ["/bin/sh", script, "{prompt}", log];
  repository.configure({
    reviewers: ["a", "b"].map((name) => ({ name, preset: "command", required: true, sandbox: "off", argv })),
  });
  let extensions = 0;
  function review(): void {
    if (JSON.parse(spar("status", "--json")).next[0].argv[1] === "extend") {
      spar(
        "extend",
        "feature",
        "--stage",
        "code",
        "--by",
        "1",
        "--cause",
        "churn",
        "--user-quote",
        "The benchmark allows it.",
      );
      extensions++;
    }
    spar("run");
  }
  onMain(repository, () => {
    fs.mkdirSync(path.join(cwd, ".jaekit"));
    fs.writeFileSync(path.join(cwd, ".jaekit/spar.toml"), `carry_reviews = ${carries}\n`);
  });
  git("rebase", "--quiet", "main");
  commit(repository, () => append(repository, 0, "// BUG\n"));
  review();

  const moveLines = (index: number) => onMain(repository, () => prepend(repository, index));
  const steps = [
    () => {
      commit(repository, () => edit(repository, 0, (text) => text.replace("// BUG", "// mended")));
      spar(
        "triage",
        "a-F1",
        "fix",
        "--group",
        "--commit",
        "HEAD",
        "--failed-before",
        "marked",
        "--passed-after",
        "not",
      );
    },
    () => git("commit", "--quiet", "--amend", "--message=Reworded"),
    () => [moveLines(1), git("rebase", "--quiet", "main")],
    () => [moveLines(2), git("merge", "--quiet", "--no-edit", "main")],
    () => [git("reset", "--quiet", "--soft", "main"), git("commit", "--quiet", "--message=Squashed")],
    () => {
      onMain(repository, () => append(repository, 3, "export const other = true;\n"));
      execute(["git", "merge", "--quiet", "main"], repository, 1);
      commit(repository, () => edit(repository, 3, (text) => text.replace(/^[<=>]{7}.*\n/gm, "")));
    },
  ];
  for (const step of steps) {
    step();
    review();
    spar("gate");
  }
  const calls = fs
    .readFileSync(log, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  return {
    calls: calls.length,
    bytes: sum(calls.map(([bytes = 0]) => bytes)),
    extensions,
    lastDiffBytes: calls.at(-1)?.[1] ?? Number.NaN,
    wholeDiffBytes: git("diff", "--full-index", "main...HEAD").length,
  };
}

/** Main has moved the lines of a hundredth of the changed files, so those are read and compared hunk by hunk. */
function judgeLargeChange(repository: BenchRepository): Figure {
  const indexes = Array.from({ length: LARGE_CHANGE }, (_, index) => index);
  commit(repository, () => indexes.map((index) => append(repository, index, "export const more = true;\n")));
  execute([...SPAR, "run"], repository);
  onMain(repository, () => indexes.filter((index) => index % 100 === 0).map((index) => prepend(repository, index)));
  repository.git("rebase", "--quiet", "main");
  const { gate, diff } = timeInTurns(11, {
    gate: command([...SPAR, "gate"], repository),
    diff: command(["git", "diff", "main...HEAD"], repository),
  });
  return ratio("the gate on a carried change of 5,000 files against its git diff", gate, diff, { atMost: 2 });
}

function onMain(repository: BenchRepository, change: () => void): void {
  repository.git("switch", "--quiet", "main");
  commit(repository, change);
  repository.git("switch", "--quiet", "feature");
}

function commit({ git }: BenchRepository, change: () => void): void {
  change();
  git("add", "--all");
  git("commit", "--quiet", "--message=Change");
}

function edit({ cwd }: BenchRepository, index: number, change: (text: string) => string): void {
  const file = path.join(cwd, generatedPath(index));
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));
}

function append(repository: BenchRepository, index: number, line: string): void {
  edit(repository, index, (text) => text + line);
}

function prepend(repository: BenchRepository, index: number): void {
  edit(repository, index, (text) => `// A line that main adds.\n${text}`);
}
