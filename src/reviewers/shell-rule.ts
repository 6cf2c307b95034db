// The rule admits so little of the shell that this reads only that part and calls all the rest a violation. A full
// parser would accept constructs that we would then have to find and reject one by one.

const READ_ONLY_PROGRAMS = new Set(
  "ls find grep egrep fgrep rg cat head tail nl wc sort uniq cut tr stat file diff cmp tree du pwd basename dirname realpath true sed".split(
    " ",
  ),
);

const SPACE_OR_HARMLESS_REDIRECTION = /[ \t]+(?:2>(?: ?\/dev\/null|&1)(?=[ \t|;]|&&|$))?/y;
const OPERATOR = /\|\||&&|\|(?!&)|;/y;
// In double quotes a `$` is text if it is escaped, or if no expansion can start with the next character, as in "end$".
const WORD_PART = /'([^']*)'|"((?:[^"\\$`]|\\.|\$(?=["|)/ ]))*)"|\\(.)|([^\s'"\\$`|&;<>(){}#]+)/y;

const RUNS_OR_WRITES = /^(-exec|-ok|-delete|-fprint|-fls|--pre(=|$)|--pre-glob|--hostname-bin|--compress-program)/;
const WRITING_OPTIONS: Record<string, RegExp> = {
  // Long options may be abbreviated, and short ones joined.
  sort: /^(-[a-zA-Z]*[oT]|--(o|co|te))/,
  tree: /^-[a-zA-Z]*[oR]/,
  file: /^(-[a-zA-Z]*C|--co)/,
};
const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\[]|\\.|\[[^\]/\\[]+\])*/)`;
const SED_PRINT = String.raw` *(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\+\d+))? *)?[p=q] *`;
const SED_SCRIPT = new RegExp(`^${SED_PRINT}(?:;${SED_PRINT})*;?$`);
const MAX_LINE_LENGTH = 20_000;

/** What makes a shell line more than reading, or undefined if it only reads. */
export function shellViolation(line: string): string | undefined {
  if (line.length > MAX_LINE_LENGTH) return "more text than can be checked";
  if (/[\n\r\0]/.test(line)) return "a line break";
  const commands = splitCommands(line);
  if (typeof commands === "string") return commands;
  return commands.map(commandViolation).find((violation) => violation !== undefined);
}

/** The words of each command with their quotes removed, or what could not be read. */
function splitCommands(line: string): string[][] | string {
  let words: string[] = [];
  const commands = [words];
  let isInWord = false;
  let at = 0;
  const take = (token: RegExp) => {
    token.lastIndex = at;
    const match = token.exec(line);
    at += match?.[0].length ?? 0;
    return match;
  };
  while (at < line.length) {
    const part = take(WORD_PART);
    if (part)
      words.push(
        (isInWord ? words.pop() : "") + (part[1] ?? part[2]?.replace(/\\(["\\$`])/g, "$1") ?? part[3] ?? part[4] ?? ""),
      );
    else if (take(OPERATOR)) {
      words = [];
      commands.push(words);
    } else if (!take(SPACE_OR_HARMLESS_REDIRECTION)) return `the character ${line[at]}`;
    isInWord = part !== null;
  }
  return commands;
}

function commandViolation([program, ...args]: readonly string[]): string | undefined {
  if (program === undefined) return "a missing command";
  if (!READ_ONLY_PROGRAMS.has(program)) return `the program ${program}`;
  const option = args.find((arg) => RUNS_OR_WRITES.test(arg) || WRITING_OPTIONS[program]?.test(arg));
  if (option) return `the option ${option}`;
  if (program === "sed" && !onlyPrints(args)) return "a sed that does more than print";
  return program === "uniq" && namesOutputFile(args) ? "an output file for uniq" : undefined;
}

function onlyPrints(args: readonly string[]): boolean {
  const options = args.filter((arg) => arg.startsWith("-"));
  const explicitScripts = args.filter((_, index) => args[index - 1] === "-e");
  const scripts = explicitScripts.length > 0 ? explicitScripts : [args.find((arg) => !arg.startsWith("-")) ?? ""];
  return (
    options.includes("-n") &&
    options.every((option) => /^-[neEr]$/.test(option)) &&
    scripts.every((script) => SED_SCRIPT.test(script))
  );
}

/** uniq writes to its second operand, which a glob can supply too. */
function namesOutputFile(args: readonly string[]): boolean {
  const operands = args.filter((arg, index) => !/^-[^-]|^--./.test(arg) && !/^-[fsw]$/.test(args[index - 1] ?? ""));
  return operands.length > 1 || operands.some((operand) => /[*?[]/.test(operand));
}
