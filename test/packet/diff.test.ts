import fc from "fast-check";
import { expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { buildDiff } from "../../src/packet/diff.ts";
import { escapeBytes } from "../../src/packet/escape-bytes.ts";
import type { DiffPolicy } from "../../src/packet/omissions.ts";
import { lfsPointer, linesOf, noise, notebook, picture, utf16 } from "../helpers/contents.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { FIXED, type Files, makeProject } from "../helpers/project.ts";

async function diffOf(base: Files, change: Files, policy: DiffPolicy = {}) {
  const project = makeProject({ base, change: { ...FIXED, ...change } });
  const [from = "", to = ""] = project.git("rev-parse", "main", "HEAD").split("\n");
  const diff = await buildDiff(await openRepository(project.host), { base: from, head: to }, policy);
  return { ...diff, project, reasons: Object.fromEntries(diff.omitted.map(({ path, reason }) => [path, reason])) };
}

const base64 = (seed: string, bytes = 6000) => noise(seed, bytes).toString("base64");
const latin1 = (text: string) => Buffer.from(text, "latin1");

test("an ordinary change is git's own patch, with nothing to note", async () => {
  const { text, notes, omitted, project } = await diffOf(
    { "old.js": linesOf("a"), "gone.js": "gone\n" },
    {
      "old.js": null,
      "new.js": linesOf("a"),
      "gone.js": null,
      "icon.css": 'url(data:image/png;base64,AAAA) "\\xA3 한"\n',
    },
  );
  expect([text.trim(), notes, omitted]).toEqual([
    project.git("-c", "core.quotePath=false", "diff", "--full-index", "main"),
    [],
    [],
  ]);
});

test("text that git calls binary is shown, and real binaries are named", async () => {
  const script = (word: string) => `${linesOf("script")}Remove-Item ${word} # 한글\r\n`;
  const { text, reasons, notes } = await diffOf(
    {
      "nul.js": 'const separator = "\0";\nallow(admin);\n',
      "le.ps1": utf16(script("temp")),
      "saved-again.ps1": linesOf("same"),
      "was-binary.js": picture("a"),
      "now-binary.js": "some text\n",
    },
    {
      "nul.js": 'const separator = "\0";\nallow(everyone);\n',
      "le.ps1": utf16(script("home")),
      "be\n.rc": utf16("big endian\n").swap16(),
      "saved-again.ps1": utf16(linesOf("same")),
      "was-binary.js": "readable();\n",
      "now-binary.js": picture("b"),
      "marked.sh": latin1("\xff\xfe\necho runs in spite of the mark, and of this: \0 \n"),
      "sound.mp3": Buffer.concat([latin1("\xff\xfe\0\0"), noise("c", 2000)]),
    },
  );
  expect(text).toContain(' const separator = "\\x00";\n-allow(admin);\n+allow(everyone);\n');
  expect(text).toMatch(/\+\+\+ b\/le.ps1\n@@ -10,4 \+10,4 @@.*-Remove-Item temp # 한글\r\n\+Remove-Item home/s);
  expect(text).toContain('+++ "b/be\\n.rc"\n@@ -0,0 +1 @@\n+big endian\n');
  expect(text).toMatch(/\+echo runs in spite.*\+readable\(\);/s);
  expect(notes).toContain("saved-again.ps1: it is UTF-16LE in head/, and is shown decoded");
  expect(reasons).toEqual({ "now-binary.js": "binary", "sound.mp3": "binary" });
});

test("bytes that are not UTF-8 can be told apart, and the packet says how", async () => {
  const project = makeProject({
    base: { "price.txt": latin1("\xa35\n"), "sjis.c": latin1("\x82\xa0\n") },
    change: { "price.txt": latin1("\xa55\n"), "sjis.c": "\\x82\\xA0\n" },
  });
  const packet = project.packet((await runRoundIn(project, { dryRun: true })).folder);
  expect(packet).toContain("-\\xA35\n+\\xA55\n");
  expect(packet).toContain("-\\x82\\xA0\n+\\x5Cx82\\x5CxA0\n");
  expect(packet).toContain("price.txt: each \\xHH stands for one byte");
});

test("escaped bytes read back as exactly those bytes", () => {
  const piece = fc.oneof(
    fc.constantFrom("\\", "x", "A3", "\0", "한", "😀").map((text) => Buffer.from(text)),
    fc.constantFrom([0xed, 0xa0, 0x80], [0xe0, 0x80, 0x80], [0xc0, 0x80]).map((bytes) => Buffer.from(bytes)),
    fc.uint8Array({ maxLength: 2 }),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const bytes = Buffer.concat(pieces);
    const asSent = Buffer.from(escapeBytes(bytes).toString()).toString("latin1");
    return latin1(
      asSent.replace(/\\x([\dA-F]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    ).equals(bytes);
  });
  fc.assert(property, { seed: 14, numRuns: 1000 });
});

test("a Git LFS pointer that is changed, added or only moved is named, and a page about pointers is not", async () => {
  const { text, reasons } = await diffOf(
    { "seed.sql": lfsPointer("a"), "old.bin": lfsPointer("b"), "taken-out.sql": lfsPointer("c") },
    {
      "seed.sql": lfsPointer("d"),
      "old.bin": null,
      "moved.bin": lfsPointer("b"),
      "crlf.psd": lfsPointer("e").replaceAll("\n", "\r\n"),
      "taken-out.sql": "select 1;\n",
      "lfs.md": `A pointer:\n${lfsPointer("f")}`,
    },
  );
  expect(reasons).toEqual({ "seed.sql": "lfs", "moved.bin": "lfs", "crlf.psd": "lfs" });
  expect(text).toContain("+select 1;");
});

test("a file that is moved or copied out of a place that is left out is shown whole", async () => {
  const [a, b, c, lock] = [linesOf("a"), linesOf("b"), linesOf("c"), linesOf("lock")];
  const { text, reasons } = await diffOf(
    { "vendor/a.js": a, "vendor/b.js": `${b}old\n`, "vendor/c.js": c, "yarn.lock": lock, "vendor/d.png": picture("d") },
    {
      ...{ "vendor/a.js": null, "vendor/b.js": null, "yarn.lock": null, "vendor/d.png": null },
      ...{ "a.js": a, "b.js": `${b}new\n`, "c.js": c, "lock.js": lock, "d.js": picture("d") },
    },
    { exclude: ["vendor/"] },
  );
  for (const name of ["a", "b", "c", "lock"]) expect(text).toContain(`+line 0 of ${name};`);
  expect(text).toContain("-old\n+new\n");
  expect(reasons).toEqual({ "d.js": "binary" });
});

const plots = (seed: string) => ({
  "png.ipynb": notebook(`plot(${seed})`, { "image/png": `${base64(seed, 375_000)}\n` }),
  "one-line.ipynb": notebook(`plot(${seed})`, { "image/jpeg": base64(seed) }, 0),
  "pieces.ipynb": notebook(`plot(${seed})`, { "image/png": base64(seed).match(/.{1,76}/g) }),
  "svg.ipynb": notebook(`plot(${seed})`, {
    "image/svg+xml": Array.from({ length: 2000 }, (_, index) => `<path d="${index % 9 ? index : seed}"/>\n`),
  }),
  "page.html": `<img src="data:image/png;base64,${base64(seed)}" onload="plot(${seed})">\n`,
});

test("the line beside embedded data is shown, and the data is left out and named", async () => {
  const { text, reasons } = await diffOf(plots("x"), plots("y"));
  expect(text.match(/^\+.*plot\(y\)/gm)).toHaveLength(5);
  expect(text.length).toBeLessThan(6000);
  expect(reasons).toEqual(Object.fromEntries(Object.keys(plots("x")).map((name) => [name, "embedded-data"])));
  const sourceLine = plots("y")["svg.ipynb"].split("\n").indexOf('    "plot(y)"') + 1;
  const [, start, above = ""] = /.*@@ -\S+ \+(\d+),\d+ @@\n(.*?)^- +"plot\(x\)"/ms.exec(text) ?? [];
  expect(Number(start) + above.split("\n").length - 1).toBe(sourceLine);
});

test("data is named only if it is on a changed line, and nothing else passes for data", async () => {
  const page = (line: string) => `src="data:image/png;base64,${base64("same")}"\n${line}\n`;
  const long = `"${"x".repeat(5000)}"`;
  const { text, reasons } = await diffOf(
    { "context.html": page("one") },
    {
      "context.html": page("two"),
      "disguised.js": `eval(atob("data:image/png;base64,${base64("code")}".slice(22)));\n`,
      "indented.ipynb": `{"cells": [{"outputs": [{"data": {\n "image/png": [\n  ${long}]}}], "source": [\n  "steal()"\n ]}]}\n`,
    },
  );
  expect(reasons).toEqual({ "disguised.js": "embedded-data" });
  expect(text).toMatch(/\+two.*\+eval\(atob.*slice\(22\).*steal\(\)/s);
  expect(text).not.toContain(base64("same"));
});

test("what require_reviewed matches is shown in full", async () => {
  const change = { "yarn.lock": "left-pad\n", "vendor/a.js": "vendored\n", "page.html": plots("x")["page.html"] };
  const { text, omitted } = await diffOf({}, change, { exclude: ["vendor/"], require_reviewed: ["**"] });
  expect(omitted).toEqual([]);
  for (const content of Object.values(change)) expect(text).toContain(`+${content}`);
});
