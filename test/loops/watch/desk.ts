import fs from "node:fs";
import type { ReviewerEntry } from "../../../src/formats/schemas/config-files.ts";
import type { TickOutput } from "../../../src/formats/schemas/watch.ts";
import { openRepository } from "../../../src/git/repository.ts";
import { withDailyBudget } from "../../../src/loops/watch/daily-budget.ts";
import type { Session } from "../../../src/loops/watch/session.ts";
import { resolveSettings } from "../../../src/loops/watch/settings.ts";
import { stateFolderOf } from "../../../src/loops/watch/state/folder.ts";
import { parseKeyValues } from "../../../src/loops/watch/state/key-values.ts";
import { tick } from "../../../src/loops/watch/tick.ts";
import type { Finished, Started } from "../../helpers/executable.ts";
import { type Files, makeProject, type Project } from "../../helpers/project.ts";
import { type ReviewerScript, reviewResult, shellReviewer } from "../../helpers/reviewers.ts";

const SEPARATOR = "--- end of packet ---";

// Most reviews have no script, no checklist and no "BUG:" to find. The shell answers those, which saves starting Node.
const WITHOUT_FINDINGS = `if [ "$script" = {} ] && ! grep -rqE 'BUG: |^- Verdicts on: ' head "$PROMPT"; then
  exec sed -n 's/^- Head commit: \\([0-9a-f]*\\).*/${JSON.stringify(reviewResult("HEAD_ID")).replace("HEAD_ID", "\\1")}/p' "$PROMPT"
fi`;

export function numberedLines(count: number, name = "line"): string {
  return Array.from({ length: count }, (_, index) => `export const ${name}${index} = ${index};\n`).join("");
}

export function makeDesk(base: Files = {}, settings = "debounce=0"): Desk {
  return new Desk(makeProject({ base, change: null }), settings);
}

/** Someone's working tree with jarvis beside it, a clock that a test can advance, and a reviewer that keeps its packets. */
export class Desk {
  readonly project: Project;
  readonly notices: string[] = [];
  settings: string;
  private skippedSeconds = 0;

  constructor(project: Project, settings: string) {
    this.project = project;
    this.settings = settings;
    project.write({ [project.outside("packets")]: "" });
    this.script({});
    project.configure({ reviewers: [this.reviewer("a")] });
  }

  reviewer(name: string): ReviewerEntry {
    const [packets, script] = [this.project.outside("packets"), this.project.outside("script")];
    const keep = `{ cat "$PROMPT"; echo '${SEPARATOR}'; } >> ${packets}`;
    return shellReviewer(name, `${keep}; read -r script < ${script}; ${WITHOUT_FINDINGS}; review "$script"`);
  }

  /** Sets how the reviewer answers from now on. */
  script(script: ReviewerScript): void {
    fs.writeFileSync(this.project.outside("script"), JSON.stringify(script));
  }

  /** One for each start of the reviewer. */
  get packets(): string[] {
    return this.project.read(this.project.outside("packets")).split(SEPARATOR).slice(0, -1);
  }

  /** The added, removed and renamed lines that the last review was about. */
  get shown(): string[] {
    const diff = this.packets.at(-1)?.split("\n## Diff\n")[1] ?? "";
    return diff.split("\n").filter((line) => /^([+-](?![+-]{2} )|rename )/.test(line));
  }

  advance(seconds: number): void {
    this.skippedSeconds += seconds;
  }

  readonly now = (): number => Date.now() / 1000 + this.skippedSeconds;

  async session(isResident = false): Promise<Session> {
    const host = { ...this.project.host, notify: (message: string) => this.notices.push(message) };
    return withDailyBudget({
      repo: await openRepository(host),
      state: stateFolderOf(this.project.root),
      settings: resolveSettings(parseKeyValues(this.settings), host.notify),
      host,
      isResident,
      now: this.now,
      showReview: (_subject, review) => review(),
    });
  }

  /** Every tick opens a new session, as after a restart. */
  async tick({ isResident = false } = {}): Promise<TickOutput> {
    return tick(await this.session(isResident));
  }

  start(args: readonly string[], input = ""): Started {
    return this.project.start(args, { executable: "jarvis", input });
  }

  jarvis(...args: string[]): Promise<Finished> {
    return this.start(args).finished;
  }
}
