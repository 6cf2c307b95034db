import path from "node:path";
import picomatch from "picomatch";
import { isScalar, isSeq, parseDocument } from "yaml";
import type { Document } from "../../packet/documents.ts";
import { splitFrontMatter } from "../../support/front-matter.ts";

const MAX_RULES = 3;
const SCOPE_WEIGHT = 1000;
const NAME_WEIGHT = 10;

/**
 * The one to three files of `.claude/rules` that bear most on the changed paths. A rule whose front matter scopes it
 * with `paths:` counts only if that matches. The others rank by the words that they share with the paths.
 */
export function pickRules(rules: readonly Document[], paths: readonly string[]): Document[] {
  const pathWords = wordsOf(paths.join(" "));
  const shared = (text: string) => [...wordsOf(text)].filter((word) => pathWords.has(word)).length;
  return rules
    .flatMap((rule) => {
      const scope = scopeOf(rule.text);
      const matches =
        scope.length > 0 ? paths.filter((file) => picomatch.isMatch(file, scope, { dot: true })) : undefined;
      if (matches?.length === 0) return [];
      const name = path.relative(".claude/rules", rule.name).replace(/\.md$/i, "");
      return [{ rule, score: (matches?.length ?? 0) * SCOPE_WEIGHT + shared(name) * NAME_WEIGHT + shared(rule.text) }];
    })
    .sort((a, b) => b.score - a.score)
    .filter(({ score }, index) => index === 0 || score > 0)
    .slice(0, MAX_RULES)
    .map(({ rule }) => rule);
}

/** The globs at `paths:` in a rule's front matter: one, several with commas, or a list. */
function scopeOf(text: string): string[] {
  // Only that entry is read, because the others are often no valid YAML, as in "description: Use when: …".
  const value = /^paths:(.*(?:\n(?:[ \t#-].*|$))*)/m.exec(splitFrontMatter(text).header)?.[1] ?? "";
  const { contents, errors } = parseDocument(value, { schema: "failsafe" });
  const nodes = isSeq(contents) ? contents.items : [contents];
  // People write globs unquoted, and YAML takes "*" and "{" for syntax. Then the marks of a list are just dropped.
  const unlisted = value.replace(/(^|\s)#.*|^\s*- |["']/gm, "").replace(/^\s*\[(.*)\]\s*$/s, "$1");
  const globs = errors.length === 0 && nodes.every(isScalar) ? nodes.join("\n") : unlisted;
  return (globs.match(/(?:\{[^{}]*\}|[^,{}\n])+/g) ?? []).map((glob) => glob.trim()).filter(Boolean);
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/\p{L}{2,}/gu));
}
