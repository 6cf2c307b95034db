// The grammar is the original spar's, which libraries do not offer: no braces, no negation, no extended globs, and a
// malformed pattern is an error. Matching fills a table instead of backtracking, so no pattern can make it hang.

type CharacterTest = (character: string) => boolean;
const ANY_RUN = Symbol("any run");
type Pattern<Item> = (typeof ANY_RUN | ((item: Item) => boolean))[];

const NAME_TOKEN = /\\(.)|\[(\^?)((?:\\.|[^\\\]])+)\]|([^\\[])/suy;
const CLASS_ITEM = /(?:\\(.)|([^\\-]))(?:-(?:\\(.)|([^\\-])))?/suy;

/** Why a glob cannot be used, or undefined if it can. */
export function globProblem(glob: string): string | undefined {
  if (glob.trim() === "") return "is empty";
  if (glob.startsWith("/")) return "is absolute";
  if (glob.split("/").includes("..")) return 'contains ".."';
  return parseGlob(glob) ? undefined : "is malformed";
}

/** Tests repository paths against globs. A malformed glob matches nothing. */
export function matchGlobs(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.map(parseGlob).filter((pattern) => pattern !== undefined);
  return (path) => patterns.some((pattern) => matches(pattern, path.split("/")));
}

/** The glob that matches just this path. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[]/g, "\\$&");
}

function parseGlob(glob: string): Pattern<string> | undefined {
  const pattern: Pattern<string> = [];
  // As in .gitignore, "tests/" means what the folder holds.
  for (const segment of glob.replace(/\/$/, "/**").split("/")) {
    if (segment === "" || segment === ".") continue;
    const name = parseName(segment);
    if (!name) return undefined;
    pattern.push(segment === "**" ? ANY_RUN : (item) => matches(name, [...item]));
  }
  return pattern.length > 0 ? pattern : undefined;
}

function parseName(name: string): Pattern<string> | undefined {
  const pattern = tokenize(name, NAME_TOKEN)?.map(([, escaped, negation, items, plain]) => {
    if (items !== undefined) return parseClass(items, negation === "^");
    if (plain === "*") return ANY_RUN;
    return (character: string) => plain === "?" || character === (escaped ?? plain);
  });
  return pattern?.every((token) => token !== undefined) ? pattern : undefined;
}

function parseClass(items: string, isNegated: boolean): CharacterTest | undefined {
  const ranges = tokenize(items, CLASS_ITEM)?.map(([, escapedLow, plainLow, escapedHigh, plainHigh]) => {
    const low = escapedLow ?? plainLow ?? "";
    return { low, high: escapedHigh ?? plainHigh ?? low };
  });
  if (!ranges || ranges.some(({ low, high }) => low > high)) return undefined;
  return (character) => isNegated !== ranges.some(({ low, high }) => low <= character && character <= high);
}

/** The tokens that make up the whole text, or undefined if some of it is no token. */
function tokenize(text: string, token: RegExp): RegExpMatchArray[] | undefined {
  const tokens = [...text.matchAll(new RegExp(token, `${token.flags}g`))];
  return tokens.map(([match]) => match).join("") === text ? tokens : undefined;
}

function matches<Item>(pattern: Pattern<Item>, items: readonly Item[]): boolean {
  // reached[n]: the pattern so far can consume exactly the first n items.
  let reached = [true, ...items.map(() => false)];
  for (const token of pattern) {
    const first = reached.indexOf(true);
    if (first === -1) return false;
    const before = reached;
    reached =
      token === ANY_RUN
        ? before.map((_, count) => count >= first)
        : [false, ...items.map((item, index) => before[index] === true && token(item))];
  }
  return reached.at(-1) === true;
}
