import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { renderMarkdownReport } from "../../src/report/markdown-report.ts";
import { holdAppeals } from "../../src/series/appeal/hold.ts";
import { closeSeenFixed } from "../../src/series/close-fixed.ts";
import { findExecutable } from "../../src/support/executable.ts";
import { runRoundIn, triageIn } from "../helpers/engine.ts";
import { lacks } from "../helpers/machine.ts";
import { BUGGY, FIXED, makeProject, type Project } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { HOSTILE, makeReviewedProject, numbered, reportOf } from "./sample.ts";

const executablePath = ["chromium", "chromium-browser"].map((name) => findExecutable(name, process.env)).find(Boolean);
// On macOS a browser is not on PATH. The page is the same there, so CI insists on these tests only on Linux.
const lacksChromium = !executablePath && (process.platform !== "linux" || lacks("Chromium", false));

describe.skipIf(lacksChromium)("in a browser, offline", () => {
  let browser: Browser;
  beforeAll(async () => {
    const home = fs.mkdtempSync(path.join(os.tmpdir(), "spar-browser-"));
    browser = await chromium.launch({
      executablePath,
      args: ["--disable-background-networking", "--disable-component-update"],
      env: { PATH: process.env.PATH ?? "", HOME: home },
    });
    return async () => {
      await browser.close();
      fs.rmSync(home, { recursive: true, force: true });
    };
  });

  /** Opens the project's report as it is now. The test fails if the page fetches, logs or throws anything. */
  async function open(project: Project, options: BrowserContextOptions = {}, hash = ""): Promise<Page> {
    // Only the executable has the style sheets: vitest empties them.
    await project.ok("report", "--out", "../report.html");
    const page = await browser.newPage({ offline: true, ...options });
    const noise: string[] = [];
    page.on("request", (request) => void (request.isNavigationRequest() || noise.push(request.url())));
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(noise).toEqual([]);
    });
    await page.goto(pathToFileURL(project.outside("report.html")).href + hash);
    return page;
  }

  test("reviewers' text stays text, and the page works by keyboard, in the dark and without script", async () => {
    const project = await makeReviewedProject();
    // With the page's own policy off, escaping alone has to keep a claim from running.
    const unguarded = await open(project, { bypassCSP: true });
    expect(await unguarded.title()).toBe("feature: blocked · spar");
    expect(await unguarded.locator("img, script").count()).toBe(1);
    const script = HOSTILE.slice(0, HOSTILE.indexOf("<img"));
    expect(await cardOf(unguarded, "a-F3").locator("h3").textContent()).toContain(script);
    expect(await cardOf(unguarded, "a-F4").locator(".diff").textContent()).toContain(script);

    const plain = await open(project, { javaScriptEnabled: false });
    expect(await textsOf(cardOf(plain, "a-F1"), ".command code")).toHaveLength(3);
    expect(await plain.locator(":is(input, button, select):visible").count()).toBe(0);

    const page = await open(project, { permissions: ["clipboard-read", "clipboard-write"] });
    expect(await cardOf(page, "a-F2").locator("mark").allTextContents()).toEqual(["round", "floor"]);
    await page.getByRole("searchbox").fill("NORWAY table");
    expect(await page.getByRole("status").textContent()).toBe("1 of 5 findings");
    await cardOf(page, "a-F1").getByRole("button", { name: "fix" }).focus();
    // To "reject", then past "defer" and the field to the copy button.
    for (const key of ["Tab", "Enter", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
      'spar triage 01-candidate a-F1 reject --evidence "<why it is wrong>"',
    );

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
  });

  test("a note and a defect do not agree, and a filter asks all its questions of one finding", async () => {
    const page = await open(await makeRatedProject());
    expect(await textsOf(cardOf(page, "b-F1"), ".agreement")).toEqual(["b calls it a major defect; a calls it a note"]);
    await page.getByLabel("Filter by reviewer").selectOption("a");
    expect(await textsOf(page, ".group h3")).toEqual([LEAK, NOTE, LABEL]);
    expect(await textsOf(cardOf(page, "a-F1"), "dd")).toContain("as a sees it");
    await page.getByLabel("Filter by class").selectOption("defect");
    await page.getByLabel("Filter by status").selectOption("open");
    expect(await textsOf(page, ".group h3")).toEqual([LEAK]);
    await page.getByLabel("Filter by reviewer").selectOption("");
    await page.getByLabel("Filter by severity").selectOption("major");
    expect(await textsOf(page, ".group h3")).toEqual([ROUNDING]);
  });

  test("a blocked verdict gives claims and places, the worst first, and counts have units", async () => {
    const project = await makeRatedProject();
    const page = await open(project);
    expect(await textsOf(page, ".verdict li")).toEqual([
      `critical defect ${LEAK} log.js:11-90`,
      `major defect ${ROUNDING} tax.js:5`,
    ]);
    expect(await textsOf(page, ".figures dd")).toEqual(["2 findings", "1 finding", "0 findings", "2 of 2 reviews"]);
    expect(await textsOf(page, ".group .badge")).toEqual(["critical defect", "major defect", "advisory minor defect"]);
    expect(await textsOf(page, "header .purpose")).toEqual(["Purpose Round <b>down</b>."]);
    expect(await textsOf(cardOf(page, "b-F1"), "dd")).toContainEqual(expect.stringMatching(/^AC-1: The change does/));
    expect(renderMarkdownReport(await reportOf(project))).toContain(`is open (critical). At log.js:11-90: ${LEAK}`);
  });

  test("a clean review says that the change may be merged, and who reviewed it", async () => {
    const failing = reviewer("c", { exitCode: 1, print: "" }, { required: false });
    const project = makeProject({ reviewers: [reviewer("a"), reviewer("b"), failing] });
    await runRoundIn(project);
    const verdict = "This change may be merged. It was reviewed by a and b.";
    expect(await textsOf(await open(project), ".verdict p")).toEqual([verdict]);
    expect(renderMarkdownReport(await reportOf(project))).toContain(verdict);
  });

  test("a reason typed on the page reaches the ledger through a shell, letter for letter", async () => {
    const project = await makeRatedProject();
    const page = await open(project);
    const typed = `it's  "$HOME" \`pwd\` \\n; <b>é</b> !!`;
    const decide = async (id: string, choice: string, fields: Record<string, string>) => {
      const card = cardOf(page, id);
      await card.getByRole("button", { name: choice }).click();
      for (const [name, text] of Object.entries(fields)) await card.getByRole("textbox", { name }).fill(text);
      const command = await card.locator(".command:visible code").innerText();
      const words = execFileSync("/bin/sh", ["-c", `spar() { printf '%s\\0' "$@"; }; ${command}`], { env: {} });
      await project.ok(...String(words).split("\0").slice(0, -1));
    };
    await decide("a-F2", "reject", { "why it is wrong": typed });
    await decide("b-F1", "defer", { "where it is tracked": "--help", "the user's words": '"fine"' });
    expect((await reportOf(project)).groups.flatMap(({ findings }) => findings[0]?.ledger_line ?? [])).toMatchObject([
      { evidence: typed },
      { to: "--help", user_quote: '"fine"' },
    ]);
  });

  test("after Back the filters match the list, and a link to a finding outlasts triage", async () => {
    const project = await makeRatedProject();
    const page = await open(project);
    const link = await page.getByRole("link", { name: LEAK }).getAttribute("href");
    await page.getByLabel("Filter by reviewer").selectOption("b");
    project.write({ "../other.html": "<p>Elsewhere" });
    await page.goto(pathToFileURL(project.outside("other.html")).href);
    await page.goBack();
    await page.locator("#filters").getByText("1 of 3 findings").waitFor();
    expect([await page.getByLabel("Filter by reviewer").inputValue(), await textsOf(page, ".group h3")]).toEqual([
      "b",
      [ROUNDING],
    ]);
    await page.getByRole("link", { name: LEAK }).click();
    expect(await textsOf(page, "#shown")).toEqual(["3 findings"]);

    await triageIn(project, "01-candidate", "a-F2", { disposition: "reject", evidence: "it is masked" });
    const later = await open(project, {}, link ?? "");
    expect(await textsOf(later, ".group h3")).toEqual([ROUNDING, LABEL, LEAK]);
    expect(await textsOf(later, ".group[open]:has(:target) h3")).toEqual([LEAK]);
  });

  test("on a phone no code is out of sight, and a long citation's cut is marked", async () => {
    const project = await makeRatedProject();
    const page = await open(project, { viewport: { width: 390, height: 740 } });
    const rightEdges = '[...document.querySelectorAll(".diff td")].map((cell) => cell.getBoundingClientRect().right)';
    expect(Math.max(...(await page.evaluate<number[]>(rightEdges)))).toBeLessThanOrEqual(390);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    expect((await page.locator(".diff .text").first().boundingBox())?.width).toBeGreaterThan(290);
    expect(await cardOf(page, "a-F2").locator(".cited").count()).toBe(36);
    expect(await textsOf(page, ".cut")).toEqual(["The citation goes on for 44 more lines."]);
    expect(renderMarkdownReport(await reportOf(project))).toContain("44 more lines");
  });

  test("a card tells of its rejection, appeal and rechecks, and a pass names its advisory defects", async () => {
    const project = makeProject({
      base: BLOCK_ON_MAJOR,
      change: BUGGY,
      reviewers: [reviewer("a", { findings: [{ severity: "major" }, { ...MINOR, location: "head/app.js" }] })],
    });
    await runRoundIn(project);
    await triageIn(project, "01-candidate", "a-F1", { disposition: "reject", evidence: "works for me" });
    project.configure({ reviewers: [reviewer("a", { findings: [], rechecks: "present" })] });
    await holdAppeals({}, project.host);
    const blocked = await open(project);
    expect(await textsOf(blocked, ".verdict li")).toEqual([expect.stringContaining("lost its appeal to a")]);
    expect(await textsOf(cardOf(blocked, "a-F1"), ".lost, .history dd")).toEqual([
      "rejection lost 1 appeal",
      "works for me",
      expect.stringContaining("lost its appeal to a"),
    ]);

    project.commit(FIXED);
    const rechecks = [{ finding: "01-candidate/a-F1", verdict: "fixed", reason: "it adds now" }];
    project.configure({ reviewers: [reviewer("a", { findings: [], result: { rechecks } })] });
    await runRoundIn(project);
    await closeSeenFixed({}, project.host);
    const complete = await open(project, {}, "#01-candidate/a-F1");
    expect(await textsOf(complete, ".history dd")).toContain("a found it fixed in 02-fixes: it adds now");
    expect(await textsOf(complete, ".verdict li")).toEqual([`advisory minor defect ${LABEL} app.js`]);
  });
});

const BLOCK_ON_MAJOR = { ".jaekit/spar.toml": 'block_on = "major"\n' };
const ROUNDING = "Refunds round toward minus infinity with floor.";
const NOTE = "Floor makes refunds round toward minus infinity.";
const LEAK = "The log holds card numbers.";
const LABEL = "A label is misspelt.";
const MINOR = { location: "head/tax.js:30", claim: LABEL, severity: "minor", failure_scenario: "Print it." } as const;

/** A critical defect of 80 lines, an advisory one, and a group that a calls a note and b a major defect. */
async function makeRatedProject(): Promise<Project> {
  const a = reviewer("a", {
    findings: [
      { location: "head/tax.js:5", claim: NOTE, proposed_class: "note", evidence: "as a sees it" },
      { location: "head/log.js:11-90", claim: LEAK, severity: "critical" },
      MINOR,
    ],
  });
  const project = makeProject({
    base: BLOCK_ON_MAJOR,
    change: { "tax.js": numbered(40), "log.js": numbered(100, { 12: `log(${"card.number+".repeat(20)})` }) },
    reviewers: [a, reviewer("b", { findings: [{ location: "head/tax.js:5", claim: ROUNDING, severity: "major" }] })],
  });
  await runRoundIn(project, { purpose: "Round <b>down</b>." });
  return project;
}

function cardOf(page: Page, id: string) {
  return page.locator(`.group:has([id="01-candidate/${id}"])`);
}

/** What a reader sees of each of these elements, on one line. */
async function textsOf(parent: Pick<Page, "locator">, selector: string): Promise<string[]> {
  const texts = await parent.locator(`:is(${selector}):visible`).allInnerTexts();
  return texts.map((text) => text.replace(/\s+/g, " ").trim());
}
