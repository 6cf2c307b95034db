import path from "node:path";
import jarvis from "../../../plugin/skills/jarvis-watch-my-edits/SKILL.md?raw";
import jeffy from "../../../plugin/skills/jeffy-audit-and-fix-project/SKILL.md?raw";
import persist from "../../../plugin/skills/persist-implement-until-verified/SKILL.md?raw";
import spar from "../../../plugin/skills/spar-review-code-or-plan/SKILL.md?raw";
import { readFileIfExists } from "../../support/files.ts";
import { sha256 } from "../../support/hash.ts";
import { type InstallChange, isSymlink } from "./changes.ts";

// Codex shows its model nothing of a skill but the name, so each name says what the skill does.
const REVIEW_SKILL = { "spar-review-code-or-plan": spar };
const LOOP_SKILLS = {
  "jarvis-watch-my-edits": jarvis,
  "persist-implement-until-verified": persist,
  "jeffy-audit-and-fix-project": jeffy,
};
export const SKILLS = { ...REVIEW_SKILL, ...LOOP_SKILLS };

// The last line holds a digest of the rest. So any later version, on any machine, can tell whether a copy was edited.
const STAMP = /\n<!-- spar install: ([0-9a-f]{16}) -->\n/;

/** `agentFolder` is the one that holds `skills/`, such as `~/.claude`. */
export function addSkills(agentFolder: string, only?: "review"): InstallChange[] {
  return readCopies(agentFolder, only ? REVIEW_SKILL : SKILLS).flatMap(({ file, content, found }): InstallChange[] => {
    if (found === content) return [];
    const objection = found === undefined ? undefined : whyNotOurs(found);
    if (objection) return [{ action: "keep", file, note: `${objection}; delete it to get spar's` }];
    return [{ action: "write", file, content, note: found === undefined ? "" : "from another version" }];
  });
}

export function removeSkills(agentFolder: string): InstallChange[] {
  return readCopies(agentFolder, SKILLS).flatMap(({ file, found }): InstallChange[] => {
    if (found === undefined) return [];
    const objection = whyNotOurs(found) ?? (isSymlink(file) ? "it is a link of yours" : undefined);
    if (objection) return [{ action: "keep", file, note: objection }];
    return [{ action: "remove", file, ownFolders: [path.dirname(file)], note: "" }];
  });
}

export function hasLoopSkills(agentFolder: string): boolean {
  return readCopies(agentFolder, LOOP_SKILLS).some(({ found }) => found !== undefined);
}

function readCopies(agentFolder: string, skills: Record<string, string>) {
  return Object.entries(skills).map(([name, text]) => {
    const file = path.join(agentFolder, "skills", name, "SKILL.md");
    const found = readFileIfExists(file)?.toString();
    return { file, content: stamped(withLineFeeds(text)), found: found && withLineFeeds(found) };
  });
}

export function stamped(text: string): string {
  return `${text}\n<!-- spar install: ${sha256(text).slice(0, 16)} -->\n`;
}

function whyNotOurs(found: string): string | undefined {
  if (!STAMP.test(found)) return "spar did not write it";
  return stamped(found.replace(STAMP, "")) === found ? undefined : "it has been edited";
}

/** git may check a file out with CRLF, which is nobody's edit. */
function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
