import { expect, test } from "vitest";
import { redactorFor } from "../../src/ledger/sharing/machine-paths.ts";
import { mergeRecords } from "../../src/ledger/sharing/merge.ts";
import { NO_RECORDS } from "../../src/ledger/sharing/records.ts";
import { AWS_KEY_ID, FAKE, GITHUB_TOKEN, PRIVATE_KEY, urlWithLogin } from "../helpers/credentials.ts";
import { makeProject, SERIES } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { makeTeam, pull, push, REF, reject, review, seriesOf } from "./team.ts";

const NOTHING = { sent: { rounds: 0, lines: 0 }, received: { rounds: 0, lines: 0 } };

test("quoted credentials are masked in the ref and in every report, and the findings stay", async () => {
  const findings = [
    { location: "head/app.js:1", claim: `${GITHUB_TOKEN} is committed`, evidence: urlWithLogin("postgres") },
    { location: "head/key.pem:12", claim: "A key is committed", evidence: PRIVATE_KEY },
  ];
  const { author, remote, clone } = makeTeam({
    change: { "app.js": `${" ".repeat(370)}login("${GITHUB_TOKEN}");\n`, "key.pem": PRIVATE_KEY },
    reviewers: [reviewer("a", { findings, result: { limits: `I did not try ${AWS_KEY_ID}` } })],
  });
  await review(author);
  await reject(author, "a-F1", `${GITHUB_TOKEN} is revoked`);
  await push(author);
  expect(remote.git("log", "--patch", REF)).not.toMatch(FAKE);

  const other = clone();
  await pull(other);
  expect(seriesOf(other).rounds[0]?.findings).toMatchObject([
    { claim: "[masked] is committed", class: "defect" },
    { class: "defect" },
  ]);
  expect([await push(other), await pull(author), await push(author)]).toMatchObject([NOTHING, NOTHING, NOTHING]);

  for (const format of ["json", "sarif", "github", "md"]) {
    const { stdout } = await author.ok("report", "--format", format);
    expect(stdout).toContain("A key is committed");
    expect(stdout).not.toMatch(/Fake0|FAKE0/);
  }
});

test("a line that 0.1.0 pushed with its credential is not pushed again", async () => {
  const recordsWith = (folder: string) => ({
    ...NO_RECORDS,
    extensions: [
      { stage: "plan" as const, by: 1, user_quote: `${folder}/a ${GITHUB_TOKEN}`, recorded_at: "2026-01-01T00:00:00Z" },
    ],
  });
  const [own, ref] = [recordsWith("/home/me"), recordsWith("~")];
  expect(mergeRecords(own, ref, await redactorFor([], { home: "/home/me" }))).toMatchObject({
    local: own,
    shared: ref,
  });
});

test.each([
  ["billing-service", "head/billing-service/a.js:1", 40],
  ["billing-service", "내 앱/billing-service-v2/a.js:1", 12],
])(
  "variables that hold %s and the head's id leave %s intact, and a real key is replaced",
  async (name, location, length) => {
    const key = "0123456789abcdef0123456789abcdef01234567";
    const file = location.replace(/^head\/|:1$/g, "");
    const findings = [{ location, claim: `${name} prints ${key}` }, { location: `head/${key}/a.js:1` }];
    const project = makeProject({ change: { [file]: "code\n" }, reviewers: [reviewer("a", { findings })] });
    const head = project.git("rev-parse", "HEAD");
    Object.assign(project.env, { SONAR_PROJECT_KEY: name, CACHE_KEY: head.slice(0, length), PAY_KEY: key });

    const recorded = await review(project);

    expect(recorded.findings).toMatchObject([
      { path: file, claim: `${name} prints [PAY_KEY]` },
      { location: "head/[PAY_KEY]/a.js:1" },
    ]);
    expect(project.read(`${SERIES}/01-candidate/a/stdout.txt`)).not.toContain(key);
  },
);

test("a path that a judge or a recheck cites is kept, and one in a program's failure is cut", async () => {
  const redact = await redactorFor([], { home: "/home/ann" });
  const reason = "GET /api/admin/users is open";
  const cited = [
    { finding: "01-candidate/a-F1", verdict: "present", reason },
    { appeal: { status: "completed", verdict: "present", reason } },
    { rechecked_by: ["a"], passed_after: reason },
  ];
  expect(redact(cited)).toEqual(cited);
  expect(redact({ status: "failed", verdict: "unknown", reason }).reason).toBe("GET …/users is open");
  expect(redact({ status: "completed", verdict: "present", reason: "/home/ann/x" }).reason).toBe("~/x");
});
