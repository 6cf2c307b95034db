import fs from "node:fs";
import { fileURLToPath } from "node:url";
import type { ReviewerEntry } from "../../../src/formats/schemas/config-files.ts";
import type { PersistReport, PersistState } from "../../../src/formats/schemas/persist.ts";
import { persist } from "../../../src/loops/persist/persist.ts";
import type { PersistRequest } from "../../../src/loops/persist/request.ts";
import { type Files, makeProject, type Project } from "../../helpers/project.ts";
import { expectToMatchSchema } from "../../helpers/schemas.ts";

const VERIFIER = fileURLToPath(new URL("verifier.sh", import.meta.url));

export const STATE_FILE = ".git/spar-persist/feature/state.json";

export interface LoopOptions {
  /** The shell script of each start of the implementer, in which $PROMPT is its prompt. The last one repeats. */
  steps: string[];
  criteria?: number;
  reviewers?: string;
  files?: Files;
  implementer?: Partial<ReviewerEntry>;
  reviewer?: Partial<ReviewerEntry>;
}

/** A project on the new branch `feature`, with SPEC.md, a scripted implementer, and verifier.sh as its reviewers. */
export class Loop {
  readonly project: Project;
  readonly control: string;
  readonly announcements: string[] = [];
  readonly reviewers: ReviewerEntry[];
  readonly implementer: ReviewerEntry;

  constructor({ steps, criteria = 1, reviewers = "abc", files, implementer, reviewer }: LoopOptions) {
    const spec = Array.from({ length: criteria }, (_, index) => `- AC-${index + 1}: Part ${index + 1} works.\n`);
    this.project = makeProject({ base: { "SPEC.md": spec.join(""), ...files }, change: null });
    this.project.git("switch", "--quiet", "--create", "feature");
    this.control = this.project.outside("control");
    fs.mkdirSync(this.control);
    this.reviewers = [...reviewers].map((name) => ({
      name,
      preset: "command",
      required: true,
      argv: ["/bin/sh", VERIFIER, "{prompt}", name, this.control],
      ...reviewer,
    }));
    const cases = steps.map((step, index) => `${index + 1 < steps.length ? index + 1 : "*"}) ${step}\n;;`);
    const count = 'N=1; while [ -e "$CONTROL/prompt-$N" ]; do N=$((N + 1)); done; cp "$PROMPT" "$CONTROL/prompt-$N"';
    this.implementer = {
      ...this.shellImplementer("builder", `${count}; case $N in ${cases.join(" ")} esac`),
      ...implementer,
    };
    this.project.configure({ reviewers: this.reviewers, implementers: [this.implementer] });
  }

  shellImplementer(name: string, script: string): ReviewerEntry {
    const argv = ["/bin/sh", "-c", `PROMPT=$0 CONTROL=$1; ${script}`, "{prompt}", this.control];
    return { name, preset: "command", argv };
  }

  /** Runs the loop in this process, on SPEC.md and with no verify command unless the request says otherwise. */
  run(request: PersistRequest = {}): Promise<PersistReport> {
    return this.start({ criteria: "SPEC.md", ...request });
  }

  resume(request: PersistRequest = {}): Promise<PersistReport> {
    return this.start({ resume: true, ...request });
  }

  async start(request: PersistRequest): Promise<PersistReport> {
    const report = await persist(request, this.project.host, {
      announce: (text) => this.announcements.push(text),
      onActivity: () => {},
      accept: async (terms) => terms,
    });
    expectToMatchSchema("persist-report", report);
    return report;
  }

  get prompts(): string[] {
    const count = fs.readdirSync(this.control).filter((name) => name.startsWith("prompt-")).length;
    return Array.from({ length: count }, (_, index) => this.project.read(`${this.control}/prompt-${index + 1}`));
  }

  /** Who was started for what, such as `a AC-1` or `b final`, sorted. */
  get reviews(): string[] {
    const file = `${this.control}/reviews`;
    return this.project.exists(file) ? this.project.read(file).trim().split("\n").sort() : [];
  }

  get state(): PersistState {
    return JSON.parse(this.project.read(STATE_FILE));
  }

  get subjects(): string[] {
    return this.project.git("log", "--reverse", "--format=%s", "main..HEAD").split("\n");
  }

  /** Makes or removes one of the files that steer verifier.sh and the scripts. */
  set(name: string, content: string | null = ""): void {
    this.project.write({ [`${this.control}/${name}`]: content });
  }

  hook(name: string, script: string): void {
    this.project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\nCONTROL=${this.control}\n${script}\n` });
    fs.chmodSync(this.project.path(`.git/hooks/${name}`), 0o755);
  }
}

export function verdicts({ criteria }: PersistReport): string[] {
  return criteria.map(({ votes }) => votes.map(({ seat, verdict }) => `${seat} ${verdict}`).join(", "));
}
