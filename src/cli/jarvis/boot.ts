import fs from "node:fs";
import { loadProject } from "../../config/load-project.ts";
import { requireReviewers } from "../../loops/shared/reviewers.ts";
import { hasPlan } from "../../loops/watch/plan/files.ts";
import { loadSettings, saveArguments } from "../../loops/watch/saved-settings.ts";
import type { Session } from "../../loops/watch/session.ts";
import { STRENGTHS, type Strength } from "../../loops/watch/settings.ts";
import type { KeyValues } from "../../loops/watch/state/key-values.ts";
import { formatSpan } from "../../loops/watch/state/status.ts";
import { withStateLock } from "../../loops/watch/state/write.ts";
import { Refusal } from "../../support/errors.ts";
import { isBlank } from "../../support/wording.ts";
import type { Context } from "../context.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { askChoice, askText } from "../prompts.ts";
import { type Output, styled } from "../terminal.ts";
import { type Opening, openSession } from "./open-session.ts";
import { makePlan } from "./plan.ts";

interface Boot extends Opening {
  typed: KeyValues;
  /** Approves a plan that `plan=` drafts. */
  yes?: boolean;
}

/** What `watch` and `tick` do before their first wake. `run` gets the session once it is the only one. */
export async function withBootedSession(
  boot: Boot,
  context: Context,
  run: (session: Session) => Promise<number>,
): Promise<number> {
  const session = await openSession(boot, context);
  const { state, host } = session;
  const isFirstBoot = !fs.existsSync(state.baseline);
  if (boot.isResident || boot.typed.has("reviewers"))
    requireReviewers(await loadProject(session.repo), host, session.settings.reviewers);
  return withStateLock(state, async () => {
    if (isFirstBoot) printBanner(context.stderr);
    const source = session.settings.reviewsPlan && boot.typed.get("plan");
    if (source) await makePlan(session, source, boot, { ...context, stdout: context.stderr });
    const typed = isFirstBoot && context.isInteractive ? await interview(session, boot.typed, context) : boot.typed;
    if (!typed) return EXIT_CODES.needsUser;
    saveArguments(state, typed, host);
    return run({ ...session, settings: loadSettings(state, typed, host) });
  });
}

function printBanner(output: Output): void {
  output.line(styled("cyan", "🤖 JARVIS"), styled("bold", "  You write the code. I read it when you pause."));
  output.line(styled("dim", "   I point things out, and never edit a file or tick a box.\n"));
}

/** Returns the settings to use, or undefined if the user cancelled. */
async function interview(session: Session, typed: KeyValues, context: Context): Promise<KeyValues | undefined> {
  if (!typed.has("plan") && !hasPlan(session.state) && !(await offerPlan(session, context))) return undefined;
  if (typed.size > 0 || fs.existsSync(session.state.args)) return typed;
  const choices = { medium: describe("medium"), low: describe("low"), high: describe("high") };
  const strength = await askChoice("How closely shall I watch?", choices, context.host);
  return strength && new Map([["strength", strength]]);
}

/** False if the user cancelled. A mistyped source gets another try. */
async function offerPlan(session: Session, context: Context): Promise<boolean> {
  const { host, stderr } = context;
  for (;;) {
    const source = await askText("Is there a plan to follow? Name a file or URL, or press Enter for none.", host);
    if (source === undefined) return false;
    try {
      if (!isBlank(source)) await makePlan(session, source.trim(), {}, context);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal) || host.signal.aborted) throw error;
      stderr.line(styled("yellow", `${error.message} ${error.hint ?? ""}`));
    }
  }
}

function describe(strength: Strength): string {
  const { active, debounce } = STRENGTHS[strength];
  return `${strength}: after a pause of ${formatSpan(debounce)}, at most every ${formatSpan(active)}`;
}
