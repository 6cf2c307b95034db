import { type PlannedFile, writeNewFile } from "../../setup/ci/files.ts";
import { type CiRequest, planCi } from "../../setup/ci/plan.ts";
import { npmAddressOf } from "../../setup/ci/source/git-source.ts";
import { TARBALL } from "../../setup/ci/source/tarball.ts";
import type { SetupStep } from "../../setup/ci/steps.ts";
import { shellLine } from "../../support/safe-text.ts";
import type { Context } from "../context.ts";
import { findPackageRoot } from "../package-root.ts";
import { askText } from "../prompts.ts";
import { type Output, styled } from "../terminal.ts";

type Options = Pick<CiRequest, "forge" | "source" | "reviewers"> & { yes?: boolean };

export async function initCi({ yes, ...options }: Options, { host, stdout, isInteractive }: Context): Promise<void> {
  const ask = isInteractive && !yes ? (question: string) => askText(question, host) : undefined;
  const { root, source, files, steps } = await planCi({ ...options, packageRoot: findPackageRoot(), ask }, host);
  for (const file of files) {
    if (file.state === "new") writeNewFile(root, file);
    printFile(stdout, file);
  }
  // A job that was kept may get spar from anywhere.
  if (files.every(({ state, addition }) => state !== "other" || addition))
    stdout.line(
      source.kind === "git"
        ? `CI installs spar from ${npmAddressOf(source)}, which it has to be able to read.`
        : `CI installs spar from the base branch's ${TARBALL}. A base with no check yet uses the change's own copy, with a warning.`,
    );
  stdout.line();
  stdout.line(`What is left to do${root === host.cwd ? "" : `, in ${root}`}:`);
  printSteps(stdout, steps);
}

function printFile(output: Output, { path, state, addition }: PlannedFile): void {
  if (state === "new") output.line(`Wrote ${path}.`);
  else if (state === "ready") output.line(`Kept ${path}, which needs nothing.`);
  else if (!addition) output.line(`Kept ${path}, which differs. To get a new one, move it away and run this again.`);
  else {
    output.line(`Kept ${path}. It lacks these lines:`);
    output.text(`\n${addition}\n`);
  }
}

function printSteps(output: Output, steps: readonly SetupStep[]): void {
  for (const [index, { text, commands = [] }] of steps.entries()) {
    output.line(`${index + 1}. ${text}`);
    for (const command of commands) output.line("     ", styled("cyan", shellLine(command)));
  }
}
