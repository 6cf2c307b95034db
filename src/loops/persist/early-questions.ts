import type { PersistReport, PersistState, StuckCause } from "../../formats/schemas/persist.ts";
import { reviewersOf } from "./panel.ts";

type NextCommand = PersistReport["next"][number];

const resumeWith = (flags: string[], why: string): NextCommand => ({
  argv: ["spar", "persist", "--resume", ...flags],
  why,
});

export const GUIDE = resumeWith(["--guidance", "<what to do differently>"], "go on, with your advice");
export const CHANGE_COMMAND = resumeWith(["--verify", "<command>"], "go on with another verify command");

/** What the user is asked when more attempts would be paid for in vain. */
export function askEarly(state: PersistState, cause: StuckCause): Pick<PersistReport, "message" | "next"> {
  const [job] = state.jobs;
  const ask = (message: string, ...next: NextCommand[]) => ({ message, next });
  switch (cause) {
    case "cannot-verify":
      return ask(
        "The verify command cannot tell whether the work is right. Is it the one that you meant?",
        CHANGE_COMMAND,
        resumeWith([], "try it again, once what it needs is installed"),
        resumeWith(["--skip-trial"], "go on, if the work is what will make it run"),
      );
    case "wrong-command":
      return ask("The implementer says that the verify command is wrong. Is it?", CHANGE_COMMAND, GUIDE);
    case "blocked":
      return ask(
        `The implementer says that it is blocked (${job?.id}). How should it go on?`,
        GUIDE,
        ...waysOut(state),
      );
    case "undecided":
      return ask(
        `Nobody fails ${job?.id}, but even after another attempt too few verifiers can tell that it is met. How should it go on?`,
        GUIDE,
        ...withoutTheUnsure(state),
      );
    case "commit-message":
      return ask(
        "git refused the commit for its message or its signature, which the implementer cannot change.",
        resumeWith(["--signoff"], "add your Signed-off-by line to each commit"),
        resumeWith([], "once you have put that right, or have committed the work yourself"),
      );
  }
}

/** What the user can do about defects that the implementer disputes or cannot fix. */
export function waysOut({ jobs: [job] }: PersistState): NextCommand[] {
  if (job?.kind !== "defects") return [];
  return [
    { argv: ["spar", "status"], why: "it names the command that rejects a finding of a round" },
    resumeWith(["--until", "consensus"], "finish, and leave the defects open"),
  ];
}

function withoutTheUnsure({ criteria, jobs: [job] }: PersistState): NextCommand[] {
  const votes = criteria.find(({ id }) => id === job?.id)?.votes ?? [];
  const names = reviewersOf(votes.filter(({ verdict }) => verdict === "pass"));
  const isFewer = names.length > 0 && names.length < reviewersOf(votes).length;
  return isFewer ? [resumeWith(["--reviewers", names.join(",")], "go on without the others")] : [];
}
