import { expect, test } from "vitest";
import { toCodeQuality } from "../../src/report/code-quality.ts";
import { agentEnvironment } from "../../src/reviewers/environment.ts";
import { fenced, gitLabMarkdown, markdownText } from "../../src/support/safe-text.ts";
import { makeProject, type Project } from "../helpers/project.ts";
import { expectRefusal } from "../helpers/refusal.ts";
import { serve } from "../helpers/serve.ts";
import { makeReviewedProject, reportOf } from "./sample.ts";

const TOKEN = "dummy-token-of-the-stand-in";
const COMMAND = ["report", "--format", "gitlab", "--comment"];
const NOTES = "/api/v4/projects/12/merge_requests/7/notes";

/** The notes of one merge request, as GitLab's documentation describes them, but one to a page. */
async function inPipeline(project: Project) {
  const gitlab = { notes: [{ id: 1, body: "<!-- spar-report -->\npasted", author: { id: 5 } }], mayWrite: true };
  const { origin } = await serve(({ method, url = "", headers }, sent) => {
    const { pathname, searchParams } = new URL(url, origin);
    const { notes, mayWrite } = gitlab;
    const route = `${method} ${pathname}`;
    const page = Number(searchParams.get("page"));
    if (headers.authorization !== `Bearer ${TOKEN}`) return [401, { message: "401 Unauthorized" }];
    if (route === "GET /api/v4/user") return [200, { id: 9 }];
    if (`${route}/notes` === `GET ${NOTES}`) return [200, { sha: project.git("rev-parse", "HEAD") }];
    if (route === `GET ${NOTES}`)
      return [200, notes.slice(page - 1, page), { "x-next-page": page < notes.length ? `${page + 1}` : "" }];
    if (!mayWrite) return [403, { error: "insufficient_scope" }];
    const { body } = JSON.parse(sent);
    if (route === `POST ${NOTES}`)
      return [201, notes[notes.push({ id: notes.length + 1, body, author: { id: 9 } }) - 1]];
    const note = notes.find(({ id }) => route === `PUT ${NOTES}/${id}`);
    return note ? [200, Object.assign(note, { body })] : [404, { message: "404 Not found" }];
  });
  Object.assign(project.env, {
    CI_API_V4_URL: `${origin}/api/v4`,
    CI_MERGE_REQUEST_PROJECT_ID: "12",
    CI_MERGE_REQUEST_IID: "7",
    SPAR_GITLAB_TOKEN: TOKEN,
  });
  return gitlab;
}

test("one note of our own and the Code Quality report follow the ledger", async () => {
  const project = await makeReviewedProject();
  const { notes } = await inPipeline(project);
  const before = toCodeQuality(await reportOf(project));
  expect(before.map(({ severity, location }) => `${severity} ${location.path}:${location.lines.begin}`)).toEqual([
    "blocker .:1",
    "major tax.js:30",
    "major tax.js:5",
    "major .:1",
    "major 새 폴더/a,b.js:1",
    "info gone.js:1",
  ]);
  expect((await project.ok(...COMMAND)).stderr).toContain("merge request 7 is created");

  await project.ok("triage", "01-candidate", "a-F1", "reject", "--evidence", "see %next\n/merge");
  expect((await project.ok(...COMMAND)).stderr).toContain("merge request 7 is updated");
  expect(notes.map(({ body }) => body.split("\n")[1])).toEqual(["pasted", "# spar: blocked"]);
  expect(notes[1]?.body).toContain("rejected: see %\u2060next /merge");

  const after: typeof before = JSON.parse((await project.ok("report", "--format", "codequality")).stdout);
  const fingerprints = before.map(({ fingerprint }) => fingerprint);
  expect(after.map(({ fingerprint }) => fingerprint)).toEqual(fingerprints.toSpliced(1, 1));

  const report = await reportOf(project);
  const twice = toCodeQuality({ ...report, groups: [...report.groups, ...report.groups] });
  expect(new Set(twice.map(({ fingerprint }) => fingerprint)).size).toBe(9);
  expect(toCodeQuality({ ...report, groups: [], state: "degraded" })).toMatchObject([{ severity: "blocker" }]);
  expect(toCodeQuality({ ...report, groups: [], notes: [], state: "complete" })).toEqual([]);
});

test("an older pipeline leaves the note alone", async () => {
  const project = makeProject();
  const { notes } = await inPipeline(project);
  const older = project.git("rev-parse", "HEAD");
  project.commit({ "more.js": "export {};\n" });
  expect((await project.ok(...COMMAND, "--expect-head", older)).stderr).toContain("left to the pipeline");
  expect(notes).toHaveLength(1);
});

test("without the rights, a token or a merge request, it says so and passes", async () => {
  const project = makeProject();
  const gitlab = await inPipeline(project);
  gitlab.mayWrite = false;
  expect((await project.ok(...COMMAND)).stderr).toMatch(/403: insufficient_scope[\s\S]+scope "api"/);
  gitlab.mayWrite = true;
  project.env.SPAR_GITLAB_TOKEN = `${TOKEN} more`;
  expect(await expectRefusal(project, COMMAND, 65, "SPAR_GITLAB_TOKEN, which is malformed")).not.toContain(TOKEN);
  project.env.SPAR_GITLAB_TOKEN = "";
  expect((await project.ok(...COMMAND)).stderr).toContain("SPAR_GITLAB_TOKEN is not set");
  project.env.CI_MERGE_REQUEST_IID = "";
  expect((await project.ok(...COMMAND)).stderr).toContain("no merge request");
  expect(gitlab.notes).toHaveLength(1);
});

test.each(["/merge", "/approve", "@all", "#1", "!1", "&1", "$1", "~bug", '%"next"', "[issue:1]", "{+new+}"])(
  "%s stays text in a note",
  (text) => {
    const shown = gitLabMarkdown(markdownText(text)).replaceAll("\\", "");
    expect(shown).toContain("\u2060");
    expect(shown).not.toMatch(/^\//m);
    expect(shown.replaceAll("\u2060", "")).toBe(text);
  },
);

test("code in a note can still be copied", () => {
  const code = fenced("echo $HOME %d\n``` ~x", "sh");
  expect(gitLabMarkdown(`${code}\n\n%d`)).toBe(`${code}\n\n%\u2060d`);
});

test("a reviewer's own program does not see the token", () => {
  expect(agentEnvironment({ preset: "command" }, "read", { SPAR_GITLAB_TOKEN: TOKEN, A: "1" })).toEqual({ A: "1" });
});
