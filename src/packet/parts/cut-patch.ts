const HUNK_START = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/**
 * Cuts one file's patch into pieces of about `room` bytes. Each later piece repeats the file's header and says at
 * which line it goes on. Only a line that is a good share of a piece is cut in the middle.
 */
export function cutPatch(patch: string, room: number): string[] {
  const longestRun = new RegExp(`[^\\n]{1,${Math.ceil(room / 16)}}\\n?|\\n`, "gu");
  const pieces: string[] = [];
  let [piece, bytes] = ["", 0];
  for (const { line, lead } of linesOf(patch)) {
    const runs = Buffer.byteLength(line) > room / 4 ? (line.match(longestRun) ?? []) : [line];
    for (const [index, run] of runs.entries()) {
      if (bytes + Buffer.byteLength(run) > room && piece) {
        pieces.push(piece.endsWith("\n") ? piece : `${piece}\n\\ The line goes on in another part\n`);
        piece = index === 0 ? lead : `${lead}\\ The line began in another part\n${line[0]}`;
        bytes = Buffer.byteLength(piece);
      }
      piece += run;
      bytes += Buffer.byteLength(run);
    }
  }
  return [...pieces, piece];
}

/** Each line, with the `lead` that a piece needs if it starts there. */
function* linesOf(patch: string): Generator<{ line: string; lead: string }> {
  let header = "";
  let at: { base: number; head: number } | undefined;
  for (const line of patch.split(/(?<=\n)/)) {
    // A file that is shown whole after its change has a second header.
    if (line.startsWith("diff --git ")) [header, at] = ["", undefined];
    const hunk = HUNK_START.exec(line);
    yield { line, lead: at && !hunk ? `${header}@@ -${at.base} +${at.head} @@ continued\n` : header };
    if (hunk) at = { base: Number(hunk[1]), head: Number(hunk[2]) };
    else if (!at) header += line;
    else at = { base: at.base + Number(/^[ -]/.test(line)), head: at.head + Number(/^[ +]/.test(line)) };
  }
}
