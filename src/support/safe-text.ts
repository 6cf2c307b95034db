// Claims, paths, branch names and quotes come from other people. Wherever we write them, they must stay text.

// Control characters but tab and line feed, the line separators, and the marks that reorder text.
const ACTIVE_CHARACTERS = /[^\P{Cc}\t\n]|[\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

/** Spells out the characters that a terminal would act on, as escapes that JSON also reads. */
export function visible(text: string): string {
  return text.replace(ACTIVE_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For terminals and CI logs, whose runners obey a line that starts with `::` and a `##[` anywhere. */
export function terminalText(text: string): string {
  return visible(text)
    .replace(/^([^\S\n]*):(?=:)/gm, "$1: ")
    .replace(/##(?=(?:vso)?\[)/g, "## ");
}

export function oneLine(text: string): string {
  return visible(text.replace(/\s+/g, " ").trim());
}

/** One line of Markdown that is safe in a table cell or a list item: no markup, HTML, links or mentions. */
export function markdownText(text: string): string {
  return (
    oneLine(text)
      .replace(/[\\`*[\]<>|~$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
      .replace(/^(?:[#+=-]|\d+(?=[.)](?: |$)))/, (start) => (/\d/.test(start) ? `${start}\\` : `\\${start}`))
      .replace(/(?<!\w)@(?=\w)/g, "@\u2060")
      // A word joiner is invisible, and keeps a forge from making a link of a URL, an address or an issue's number.
      .replace(/(?<=:)(?=\/\/)|(?<=\bwww)(?=\.)|(?<=[#!]|\bGH-)(?=\d)|(?<=\w@)(?=[\w-]+\.)/gi, "\u2060")
  );
}

/** Only the text, if the address is not plainly one of the web. */
export function markdownLink(text: string, url: string): string {
  return /^https?:\/\/[\w#%&+./:=?@~-]+$/.test(url) ? `[${markdownText(text)}](${url})` : markdownText(text);
}

/** Code within a line. A backtick in it would end it, and so becomes an apostrophe. */
export function codeSpan(text: string): string {
  return `\`${oneLine(text).replaceAll("`", "'")}\``;
}

/**
 * For Markdown whose texts went through `markdownText`. GitLab runs a line such as `/merge` as a command, and outside
 * code blocks it has more references and markup than GitHub: `%milestone`, `&1`, `~label`, `$1`, `[issue:1]` and `{+ +}`.
 */
export function gitLabMarkdown(markdown: string): string {
  const blockOrSign = /^(`{3,})\w*\n[\s\S]*?^\1$|[%&~$@](?=[\p{L}\p{N}_."?])|(?<=[[*][a-z_]+):(?=[\w"])|\{(?=[+-])/gmu;
  return markdown
    .replace(blockOrSign, (found, fence) => (fence ? found : `${found}\u2060`))
    .replace(/^([^\S\n]*)\//gm, "$1\u2060/");
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows.map((row) => row.map(markdownText))]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}

/** A code block whose fence is longer than any run of backticks in it. */
export function fenced(text: string, language = "text"): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${fence}`;
}

/** A command line that a POSIX shell reads back as exactly these words. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

/** Like `shellLine`, but words in angle brackets, which the reader is to replace, stay easy to read. */
export function suggestedCommand(words: readonly string[]): string {
  return words.map((word) => (isPlaceholder(word) ? `"${word}"` : shellLine([word]))).join(" ");
}

/** Words in angle brackets, as a suggested command has them where the reader is to write something. */
export function isPlaceholder(text: string): boolean {
  return /^<[\w '’]+>$/.test(text);
}
