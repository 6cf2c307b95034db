const CHECKBOX_ITEM = /^(?:[-*+]|\d+[.)])\s*\[\s*([^\s\]]?)\uFE0F?\s*\](?!\()\s*(\S.*)$/su;

/** Reads a line such as `- [x] rest` that starts with its list marker. `mark` is in lower case, and empty if it is blank. */
export function readCheckbox(line: string): { mark: string; rest: string } | undefined {
  const [, mark = "", rest] = CHECKBOX_ITEM.exec(line) ?? [];
  return rest === undefined ? undefined : { mark: mark.toLowerCase(), rest };
}
