import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { GITHUB_TOKEN } from "../helpers/credentials.ts";
import { BUGGY, type Project, SERIES } from "../helpers/project.ts";
import { lacksSshKeygen, makeTeam, pull, push, REF, reject, review, TWO_BUGS, verify } from "./team.ts";

const SIGNERS = ".jaekit/allowed_signers";
const SIGNED = { allowedSigners: SIGNERS };
const SIGN = { vouch: async () => true };

/** Returns the line that allows the new key. */
function giveKey(project: Project, name: string): string {
  const key = project.outside(`key-${name}`);
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], { env: project.env });
  project.git("config", "user.signingkey", key);
  return `${name}@example.invalid ${project.read(`${key}.pub`).trim()}`;
}

function allowOnMain(author: Project, content: string | Buffer): void {
  author.git("switch", "--quiet", "main");
  author.commit({ [SIGNERS]: content });
  author.git("push", "--quiet", "origin", "main");
  author.git("switch", "--quiet", "feature");
}

describe.skipIf(lacksSshKeygen())("--allowed-signers", () => {
  test("passes only the records of a tip that an allowed key has signed", async () => {
    const { author, clone, checkout } = makeTeam({ change: TWO_BUGS });
    allowOnMain(author, `\uFEFF# Saved on Windows\r\n${giveKey(author, "author")}`);
    await review(author);
    await reject(author, "a-F1", `see ${author.root}/app.js ${GITHUB_TOKEN}`);
    // A tag cannot pose as the note of what this clone has signed.
    author.git("tag", "refs/spar-signed/feature");
    const ci = checkout();
    const check = () => pull(ci).then(() => verify(ci, SIGNED));
    expect((await check()).reasons[0]).toContain(`this clone has no ${REF}`);

    expect((await author.ok("push", "--sign")).stderr).toMatch(
      /newly vouch for:\n {2}- 01-candidate: a review of .*\n {2}- 01-candidate: a-F1 rejected: see \.\/app\.js \[masked\]\n/,
    );
    expect((await check()).reasons).toEqual(["01-candidate: defect a-F2 is open"]);

    const other = clone();
    await pull(other);
    await reject(other, "a-F2", "trust me");
    await push(other);
    expect((await check()).reasons).toEqual([expect.stringContaining(`the tip of ${REF} is not signed`)]);

    // Adding a key in the pull request, or the checkout, does not allow it.
    ci.write({ [SIGNERS]: giveKey(other, "other") });
    await push(other, SIGN);
    expect((await check()).reasons).toEqual([expect.stringContaining("not validly signed by anyone in")]);

    expect((await author.ok("push", "--sign")).stderr).toBe(
      "Your signature will newly vouch for:\n  - 01-candidate: a-F2 rejected: trust me\n",
    );
    expect(await check()).toMatchObject({ state: "complete", signed_by: "author@example.invalid" });
    expect((await verify(author, SIGNED)).state).toBe("complete");
  });

  test("blocks records that were changed after the pull", async () => {
    const { author, checkout } = makeTeam({ change: BUGGY });
    allowOnMain(author, giveKey(author, "author"));
    await review(author);
    await push(author, SIGN);
    const ci = checkout();
    await pull(ci);
    await reject(ci, "a-F1");
    expect((await verify(ci)).state).toBe("complete");
    expect((await verify(ci, SIGNED)).reasons).toEqual([expect.stringContaining("not exactly those that author@")]);

    const findings = `${SERIES}/01-candidate/findings.json`;
    ci.write({
      [`${SERIES}/01-candidate/ledger.jsonl`]: "",
      [findings]: ci.read(findings).replace('"class": "defect"', '"class": "note"'),
    });
    expect((await verify(ci, SIGNED)).reasons).toEqual([expect.stringContaining("not exactly those")]);
    await expect(verify(ci, { allowedSigners: "missing" })).rejects.toThrow("is not a file of the base commit");
  });

  test("nothing is pushed without a key, or if the signer says no", async () => {
    const { author, remote } = makeTeam();
    await review(author);
    await expect(push(author, SIGN)).rejects.toThrow("could not sign");
    giveKey(author, "author");
    await expect(push(author, { vouch: async () => false })).rejects.toThrow("Nothing was signed");
    expect(remote.git("for-each-ref", "refs/spar")).toBe("");
  });
});
