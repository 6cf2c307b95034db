import type { Argv, InferredOptionTypes } from "yargs";
import type { LaunchRequest } from "../../loops/jeffy/launch/launch.ts";
import { parseDurationFlag } from "../../loops/shared/duration.ts";
import { UsageError } from "../../support/errors.ts";
import { oneLine } from "../../support/safe-text.ts";
import { quote } from "../../support/wording.ts";
import { BUDGET_OPTIONS, limitsFrom } from "../budget-options.ts";
import { flag, text } from "../options.ts";

const DEFAULT_BUDGET = { Improvement: 10, "High-hunt": 5 };
const SUBCOMMANDS = ["start", "hook", "check", "status", "accept", "cancel"];

const LAUNCH_OPTIONS = {
  highs: flag("Hunt only for Highs, and stop at the first audit that finds none"),
  "max-time": text("Start no iteration after this long: seconds, or 90s, 45m, 2h"),
  "max-iter-time": text("Stop after two iterations running that take longer than this"),
  "max-context": text("In a chat, advise wrapping up once it is this many times its first size"),
  ...BUDGET_OPTIONS,
  yes: flag("Agree to a dirty tree, a nested project, the plan's verify command and a backlog of your own"),
};

export type LaunchArguments = Partial<InferredOptionTypes<typeof LAUNCH_OPTIONS>> & {
  words?: string[];
  implementer?: string;
};

export function launchOptions(parser: Argv): Argv<LaunchArguments> {
  // For a default command, yargs does not take the list from the usage line.
  return parser
    .array("words")
    .positional("words", {
      type: "string",
      array: true,
      describe: "The iteration budget (10, or 5 with --highs), then what the audits should focus on",
    })
    .options(LAUNCH_OPTIONS);
}

export function readRequest(args: LaunchArguments, argv: readonly string[], isHookDriven: boolean): LaunchRequest {
  const afterDashes = argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : [];
  const mode = args.highs ? "High-hunt" : "Improvement";
  const [first = "", ...rest] = args.words ?? [];
  const hasBudget = /^[-+]?[\d.]+$/.test(first);
  const words = hasBudget ? rest : [first, ...rest];
  if (words[0]?.toLowerCase() === "enhance") {
    throw new UsageError('The "enhance" mode is retired.', {
      hint: 'Use "spar persist" to build something new, or begin the focus with another word.',
    });
  }
  // Or "jeffy --yes cancel" would begin a run that looks hardest at "cancel".
  if (!isHookDriven && namesCommand(words) && (!hasBudget || words.length === 1)) {
    throw new UsageError(`The command ${quote(words[0] ?? "")} must come first.`, {
      hint: `Write "jeffy ${words[0]}" before any option, or put a focus after "--".`,
    });
  }
  if (!hasBudget && words.length === 1) refuseMistypedCommand(first);
  return {
    mode,
    budget: hasBudget ? readBudget(first) : DEFAULT_BUDGET[mode],
    focus: oneLine([...words, ...afterDashes].join(" ")),
    maxSeconds: parseDurationFlag("--max-time", args["max-time"] ?? "0", "s"),
    maxIterationSeconds: parseDurationFlag("--max-iter-time", args["max-iter-time"] ?? "0", "s"),
    maxContextGrowth: readFactor(args["max-context"]),
    isHookDriven,
    isDefaultBudget: !hasBudget,
    limits: limitsFrom(args),
  };
}

/** "accept" is a command only before numbers. Before other words it begins a focus, as in "jeffy accept headers". */
export function namesCommand([first = "", ...rest]: readonly string[]): boolean {
  return SUBCOMMANDS.includes(first) && (first !== "accept" || /^(?:$|[-\d])/.test(rest[0] ?? ""));
}

/** Refuses a word that looks like a mistyped command. It must not become the focus of a run that costs money. */
function refuseMistypedCommand(word: string): void {
  const lettersOf = (text: string) => [...text.toLowerCase()].sort().join("");
  const meant = word === "stop" ? "cancel" : SUBCOMMANDS.find((command) => lettersOf(command) === lettersOf(word));
  if (!meant || meant === word) return;
  throw new UsageError(`There is no command ${quote(word)}.`, {
    hint: `Did you mean "jeffy ${meant}"? To use the word as a focus, put it after "--".`,
  });
}

function readBudget(value: string): number {
  if (/^[1-9]\d{0,5}$/.test(value)) return Number(value);
  throw new UsageError(`The budget ${quote(value)} is not a whole number from 1 to 999999.`, {
    hint: "Write, for instance, jeffy 10.",
  });
}

export function readProposalNumber(value: string): number {
  if (/^\d{1,6}$/.test(value)) return Number(value);
  throw new UsageError(`${quote(value)} is not the number of a proposal.`, {
    hint: '"jeffy accept" lists them.',
  });
}

function readFactor(value = "0"): number {
  if (/^\d{1,6}(\.\d+)?$/.test(value)) return Number(value);
  throw new UsageError(`--max-context ${quote(value)} is not a number.`, {
    hint: "Write how many times the chat may grow, such as 4. 0 turns it off.",
  });
}
