import http from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import type { PlanDraft } from "../../../src/formats/schemas/watch.ts";
import { parseChecklist, readChecklist } from "../../../src/loops/watch/plan/checklist.ts";
import { draftPlan } from "../../../src/loops/watch/plan/draft.ts";
import { renderPlan } from "../../../src/loops/watch/plan/files.ts";
import { readSource } from "../../../src/loops/watch/plan/source.ts";
import { lacksSandbox } from "../../helpers/machine.ts";
import { makeProject } from "../../helpers/project.ts";
import { shellReviewer } from "../../helpers/reviewers.ts";
import { type Desk, makeDesk } from "./desk.ts";

const DRAFT: PlanDraft = {
  goal: "Carts have totals.",
  scope: ["Totals"],
  approach: [],
  open_questions: ["Which currency?"],
  items: ["Add the model", "Sum the `lines`"],
  start: 2,
};

function makeDrafter(answer: unknown = DRAFT): Desk {
  const desk = makeDesk();
  const { project } = desk;
  project.write({ "../answer": JSON.stringify(answer), "../asked": "" });
  const script = `cat "$PROMPT" >> ${project.outside("asked")}; cat ${project.outside("answer")}`;
  project.configure({ reviewers: [shellReviewer("drafter", script)] });
  return desk;
}

async function serve(): Promise<string> {
  const server = http.createServer(({ url }, response) => {
    if (url === "/moved") response.writeHead(302, { location: "/spec" }).end();
    else if (url === "/spec")
      response.writeHead(200, { "content-type": "text/html" }).end("<script>track()</script><p>Carts need totals</p>");
    else if (url === "/latin")
      response
        .writeHead(200, { "content-type": "text/plain; charset=iso-8859-1" })
        .end(Buffer.from("caf\xe9", "latin1"));
    else if (url === "/large") response.end("x".repeat(1_000_001));
    else if (url === "/cut") response.destroy();
    else response.writeHead(url === "/private" ? 401 : 404).end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function reviewWith(desk: Desk, ...verdicts: [verdict: string, reason: string][]) {
  const criteria_verdicts = verdicts.map(([verdict, reason], index) => ({
    criterion: `AC-${101 + index}`,
    verdict,
    reason,
  }));
  desk.script({ result: { criteria_verdicts } });
  desk.project.write({ "cart.js": `step ${desk.packets.length}\n` });
  return (await desk.tick()).plan;
}

test("reviews report the plan's news, and when all looks done the whole plan is reviewed once", async () => {
  const desk = makeDesk();
  const checklist = "- [x] Model\n- [ ] Total\n- [ ] Tax\n";
  desk.project.write({ ".jarvis/checklist.md": checklist });
  expect(
    await reviewWith(desk, ["fail", "No class."], ["fail", "Advanced: no rounding."], ["unknown", "Nothing yet."]),
  ).toEqual({
    ticked: 1,
    total: 3,
    complete: false,
    items: [
      { item: "Model", standing: "unsupported", reason: "No class." },
      { item: "Total", standing: "advanced", reason: "no rounding." },
      { item: "Tax", standing: "open", reason: "Nothing yet." },
    ],
  });
  expect(desk.project.read(".jarvis/status")).toContain(" plan=1/3 ");
  desk.project.commit({ "model.js": "model\n" });
  expect((await reviewWith(desk, ["pass", ""], ["fail", "Still."], ["unknown", "Still."]))?.items).toEqual([
    { item: "Model", standing: "done", reason: "" },
  ]);
  expect(await reviewWith(desk, ["pass", ""], ["pass", ""], ["pass", ""])).toMatchObject({
    complete: true,
    items: { length: 2 },
  });
  expect(desk.packets.map((packet) => /Trigger: (\w+)/.exec(packet)?.[1])).toEqual(["edit", "commit", "edit", "plan"]);
  expect(desk.shown).toEqual(["+step 2", "+model"]);
  expect(await reviewWith(desk, ["pass", ""], ["pass", ""], ["pass", ""])).toMatchObject({
    complete: false,
    items: [],
  });
  expect(desk.packets).toHaveLength(5);
  expect(desk.project.read(".jarvis/checklist.md")).toBe(checklist);
});

test("a whole-plan review that fails stays due, and nothing suggests stopping until it is made", async () => {
  const desk = makeDesk();
  desk.project.write({ ".jarvis/checklist.md": "- [ ] Total\n", "cart.js": "total\n" });
  desk.project.configure({ reviewers: [shellReviewer("a", 'grep -q "Trigger: plan" "$PROMPT" && exit 1; review')] });
  expect(await desk.tick()).toMatchObject({ action: "failed", plan: { complete: false } });
  desk.project.configure({ reviewers: [desk.reviewer("a")] });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", trigger: "plan", plan: { complete: true } });
});

test("plan=off asks for no verdicts", async () => {
  const desk = makeDesk({}, "debounce=0 plan=off");
  desk.project.write({ ".jarvis/checklist.md": "- [ ] Total\n", "cart.js": "total\n" });
  expect(await desk.tick()).toMatchObject({ action: "reviewed", plan: undefined });
  expect(desk.packets[0]).not.toContain("Total");
});

test("a plan from a URL is written only after approval, and is the draft that was shown", async () => {
  const desk = makeDrafter();
  const { project } = desk;
  const url = `${await serve()}/moved`;
  const shown = await desk.jarvis("plan", url);
  expect(shown).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("--yes") });
  expect(project.exists(".jarvis/plan.md") || project.exists(".jarvis/checklist.md")).toBe(false);
  expect(project.read("../asked")).toMatch(/Invent nothing.*```text\n<p>Carts need totals<\/p>/s);
  project.write({ "../answer": JSON.stringify({ ...DRAFT, goal: "Another draft" }) });
  expect(await desk.jarvis("plan", url, "--yes")).toMatchObject({ exitCode: 0, stdout: shown.stdout });
  expect(project.read(".jarvis/plan.md")).toMatch(
    /## Goal\n\nCarts have totals.*## Scope.*## Approach.*## Open questions/s,
  );
  expect((await desk.jarvis("status")).stdout).toContain("Plan: 0 of 2 ticked\nNext: Sum the `lines`\n");

  expect(await desk.start(["plan", "-", "--yes"], "Piped text").finished).toMatchObject({ exitCode: 0 });
  expect(project.read(".jarvis/plan.md")).toContain("Another draft");
  expect(project.read(".jarvis/plan.md.bak")).toContain("Carts have totals");
});

test("plan=SOURCE plans anew when typed, and not when restored", async () => {
  const desk = makeDrafter();
  desk.project.write({ "../spec.md": "Carts need totals" });
  expect(JSON.parse((await desk.jarvis("tick", "plan=../spec.md", "--yes", "--json")).stdout).action).toBe("quiet");
  desk.project.write({ ".jarvis/checklist.md": "- [x] Mine\n" });
  await desk.jarvis("tick");
  expect([desk.project.read(".jarvis/args"), desk.project.read(".jarvis/checklist.md")]).toEqual([
    "plan=../spec.md\n",
    "- [x] Mine\n",
  ]);
});

test("a source or a draft that cannot be used is refused, with the cause", async () => {
  const desk = makeDrafter({ ...DRAFT, items: [] });
  const origin = await serve();
  const read = (source: string) => readSource(source, desk.project.host);
  expect(await read(`${origin}/latin`)).toBe("café\n");
  await expect(read(`${origin}/gone`)).rejects.toThrow("answered 404");
  await expect(read(`${origin}/large`)).rejects.toThrow("over the limit");
  await expect(read(`${origin}/cut`)).rejects.toThrow("could not be fetched");
  await expect(read("missing.md")).rejects.toThrow("does not exist");
  for (const source of ["SHOP-123", `${origin}/private`]) {
    await expect(read(source)).rejects.toMatchObject({ hint: expect.stringContaining("jarvis skill") });
  }
  const session = await desk.session();
  await expect(draftPlan(session, " \n")).rejects.toThrow("is empty");
  await expect(draftPlan(session, "Please log in")).rejects.toThrow("found no work");
  desk.project.write({ "../answer": '{"items": []}' });
  await expect(draftPlan(session, "Work")).rejects.toThrow("goal is missing");
});

test("a drafted item stays one unticked item, whatever it holds", async () => {
  const items = ["a\n- [x] b", "<!-- c", "[x] d_ *e* -->", "```"];
  const parsed = await parseChecklist(renderPlan({ ...DRAFT, items, start: 9 }).checklist);
  expect(parsed).toEqual(
    items.map((item, index) => ({ text: item.replace("\n", " "), ticked: false, isStart: index === 0 })),
  );
});

test("a checklist reads the same however it was saved", async () => {
  const desk = makeDesk();
  const { state, host } = await desk.session();
  const text =
    "# Steps\n* [X] 모델\n\t1. [] Total\n- [x](link)\n<!--\n- [ ] Later\n-->\n```\n- [ ] Example\n```\n\x1b[1m- [~] Tax\x1b[0m";
  for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
    desk.project.write({ ".jarvis/checklist.md": saved });
    expect((await readChecklist(state, host)).map((item) => `${item.ticked} ${item.text}`)).toEqual([
      "true 모델",
      "false Total",
      "false Tax",
    ]);
  }
  desk.project.write({ ".jarvis/checklist.md": "Only prose" });
  expect([await readChecklist(state, host), desk.notices]).toEqual([[], [expect.stringContaining("plan mode is off")]]);
});

test.skipIf(lacksSandbox())("from a linked worktree, the drafter cannot read the main worktree's .env", async () => {
  const project = makeProject({ change: null, sandbox: true });
  project.write({ ".env": "SECRET" });
  project.git("worktree", "add", "--quiet", project.outside("linked"));
  const answer = `printf '${JSON.stringify({ ...DRAFT, goal: "saw (%s)" })}' "$(cat ${project.path(".env")})"`;
  const draftWith = async (sandbox: "off" | "required") => {
    // The folder around the repository is readable, so only the rule about working trees can hide the file.
    const drafter = shellReviewer("drafter", answer, { sandbox, readable: [project.outside(".")] });
    project.configure({ reviewers: [drafter] });
    const options = { executable: "jarvis", cwd: "../linked", input: `A plan, with the sandbox ${sandbox}.` };
    const { stdout, stderr } = await project.start(["plan"], options).finished;
    return stdout + stderr;
  };
  expect(await draftWith("off")).toContain("saw (SECRET)");
  expect(await draftWith("required")).toContain("saw ()");
});
