import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const INTRODUCTION = `# Commands

This page is made from each command's \`--help\`. \`spar watch\` is \`jarvis watch\`, and \`spar jeffy\` is \`jeffy\`.
Results go to stdout and progress to stderr.
\`NO_COLOR\` is honoured.

| Exit | Meaning |
| --- | --- |
| 0 | Success. For \`run\`: some reviewer completed or is pending, whatever was found. For a gate: \`complete\` |
| 1 | \`run\`, \`record\`: recorded, but no reviewer completed or is pending. \`doctor\`: it found a problem. \`respond\`: its work is unfinished |
| 3, 4 | The gate is \`degraded\`, or \`blocked\`. [persist](persist.md) and [jeffy](jeffy.md) give them their own meanings |
| 5 | A loop needs the user's answer |
| 64 | Usage error |
| 65 | Refused, with nothing written; or the disk could not be read or written |
| 70 | A bug in spar |
| 129, 130, 143 | Ended by SIGHUP, Ctrl-C or SIGTERM |`;

const EXECUTABLES = ["spar", "jarvis", "jeffy"];
// They are the same as the executables of those names.
const ALIASES = ["spar watch", "spar jeffy"];

/** The text of docs/commands.md. */
export async function renderCommands(): Promise<string> {
  const sections = await Promise.all(EXECUTABLES.map((name) => describe([name])));
  return `${[INTRODUCTION, ...sections.flat()].join("\n\n")}\n`;
}

async function describe(words: readonly string[]): Promise<string[]> {
  const [name, ...args] = words;
  const program = fileURLToPath(new URL(`../bin/${name}.cjs`, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [program, ...args, "--help"], { env: {} });
  const title = words.join(" ");
  const listed = /^Commands:\n(.*?)\n\n/ms.exec(stdout)?.[1] ?? "";
  const subcommands = [...listed.matchAll(new RegExp(`^  ${title} ([a-z-]+)`, "gm"))].map(([, word = ""]) => [
    ...words,
    word,
  ]);
  const below = await Promise.all(subcommands.filter((each) => !ALIASES.includes(each.join(" "))).map(describe));
  return [
    `${words.length === 1 ? "##" : "###"} ${title}\n\n\`\`\`text\n${withoutRepeats(stdout, title)}\n\`\`\``,
    ...below.flat(),
  ];
}

/** Leaves out what the page's headings say, and what every command has. */
function withoutRepeats(help: string, title: string): string {
  return help
    .replace(new RegExp(`^${title}\\n\\n`), "")
    .replace(/^Commands:\n.*?\n\n/ms, "")
    .replace(/^ +(-h, --help|--version) .*\n/gm, "")
    .replace(/^(Options|Positionals):\n/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/\s+\[(boolean|string|array)\]/g, (_, type) => (type === "array" ? " (repeatable)" : ""))
    .trimEnd();
}
