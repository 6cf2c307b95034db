/** Replaces each `%name%`. One that has a line to itself takes a block at its indentation, or leaves no line if empty. */
export function fillTemplate(template: string, values: Readonly<Record<string, string>>): string {
  function slot(name: string): string {
    const value = values[name];
    if (value === undefined) throw new Error(`The template has no value for ${name}.`);
    return value;
  }
  return template.replace(/^( *)%(\w+)%\r?\n|%(\w+)%/gm, (_, indent: string, block: string, word?: string) =>
    word ? slot(word) : slot(block).replace(/.+\r?\n?/g, (line) => `${indent}${line.trimEnd()}\n`),
  );
}
