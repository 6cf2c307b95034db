export const SUBJECTS_TITLE = "Documents under review";

// A heading, or a whole fenced block. Matching the blocks keeps the headings inside them from counting.
const PART = /(?<=^|\n)(?:(#{2,3}) ([^\n]*)|(`{3,})\w*\n([\s\S]*?)(?<=\n)\3(?=\n|$))/g;

/** The texts of the documents under review that a packet shows, in the order of the round's `subjects`. */
export function readSubjects(packet: string): string[] {
  const texts = [];
  let section: string | undefined;
  for (const [, level, title, , text] of packet.matchAll(PART)) {
    if (level === "##" && section === SUBJECTS_TITLE) break;
    if (level === "##") section = title;
    if (text !== undefined && section === SUBJECTS_TITLE) texts.push(text);
  }
  return texts;
}
