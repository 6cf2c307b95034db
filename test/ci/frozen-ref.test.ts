import { expect, test } from "vitest";
import { cloneFrozenRemote } from "../helpers/frozen.ts";
import { lacksSshKeygen, pull, push, reject, seriesOf, verify } from "./team.ts";

test("a ref that version 0.1 pushed is pulled and verified, and leaves nothing to push", async () => {
  const clone = cloneFrozenRemote("v0.1");
  const { tip, received } = await pull(clone);
  expect(received).toEqual({ rounds: 3, lines: 6 });
  expect(seriesOf(clone).extensions).toMatchObject([{ stage: "code", by: 1 }]);
  expect(await verify(clone)).toMatchObject({
    state: "complete",
    rounds: ["candidate", "fixes"].map((stage) => ({ stage, waived_reviewers: [{ name: "b" }] })),
    rejected_findings: [{ round: "02-candidate", id: "a-F2", evidence: "it is cleared on start" }],
    fixes: { attested: 1 },
    restarts: [{ rounds: ["01-candidate"], open_findings: 1 }],
  });
  expect(await push(clone)).toMatchObject({ tip, sent: { rounds: 0, lines: 0 } });
});

test("a ref that version 0.2 pushed is pulled and verified, leaves nothing to push, and takes a new line", async () => {
  const clone = cloneFrozenRemote("v0.2");
  const { tip, received } = await pull(clone);
  expect(received).toEqual({ rounds: 4, lines: 10 });
  expect(seriesOf(clone).extensions).toMatchObject([{ stage: "code", by: 1 }]);
  expect(await verify(clone)).toMatchObject({
    state: "complete",
    carried_from: seriesOf(clone).rounds.at(-1)?.round.head,
    rounds: [{ stage: "candidate" }, { stage: "fixes" }, { stage: "fixes", waived_reviewers: [{ name: "b" }] }],
    advisory_findings: [{ id: "a-F4", severity: "minor" }],
    rejected_findings: [
      { id: "a-F2", appeal: { reviewer: "b", verdict: "mistaken" } },
      { id: "a-F5", lost_appeals: 1, quote_source: { login: "maintainer" } },
    ],
    fixes: { proved: 1, rechecked: 1 },
    restarts: [{ rounds: ["01-candidate"], open_findings: 1 }],
  });
  expect(await push(clone)).toMatchObject({ tip, sent: { rounds: 0, lines: 0 } });

  // Nothing can be pushed into a bundle.
  clone.git("clone", "--quiet", "--mirror", "--template=", clone.git("remote", "get-url", "origin"), "../remote.git");
  clone.git("remote", "set-url", "origin", clone.outside("remote.git"));
  await reject(clone, "a-F4", "it is spelt so", "02-candidate");
  const pushed = await push(clone);
  expect(pushed.sent).toEqual({ rounds: 0, lines: 1 });
  expect(clone.git("rev-parse", `${pushed.tip}~`)).toBe(tip);
});

test.skipIf(lacksSshKeygen()).each(["v0.1", "v0.2"] as const)("the signature of %s still holds", async (release) => {
  const clone = cloneFrozenRemote(release);
  await pull(clone);
  expect(await verify(clone, { allowedSigners: ".jaekit/allowed_signers" })).toMatchObject({
    state: "complete",
    signed_by: "test@example.invalid",
  });
});
