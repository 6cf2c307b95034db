// jeffy's Stop hook imports this file before anything else is loaded, so it imports nothing.

/** Splits off the lines between two `---` lines at the top of a file. `header` is empty if there are none. */
export function splitFrontMatter(text: string): { header: string; body: string } {
  const [whole = "", header = ""] = /^\s*---[ \t]*\r?\n(.*?\n)---.*?(?:\n|$)/s.exec(text) ?? [];
  return { header, body: text.slice(whole.length) };
}
