import { build } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readSpec } from "../../src/packet/spec/read-spec.ts";
import { runRoundIn } from "../helpers/engine.ts";
import { makeProject } from "../helpers/project.ts";
import { reviewer } from "../helpers/reviewers.ts";
import { reportOf } from "../report/sample.ts";

test.each([
  [
    "a list with ids",
    "# Spec\n\n- background\n- AC-1: One.\n- AC-3: Two\n  lines.\n\nAfterword.",
    "AC-1 One.|AC-3 Two lines.",
  ],
  [
    "bold ids and boxes",
    "- [ ] **AC-1:** One.\n- [x] **AC-2** — Two.\n1. `AC-3`. Three.",
    "AC-1 One.|AC-2 Two.|AC-3 Three.",
  ],
  ["headings", "## AC-1 One\n\nMore.\n\n- detail\n\n## Notes\n\nNo.", "AC-1 One More. - detail"],
  ["bare lines", "AC-1: One.\nAC-2:Two.\n\nSee AC-1 above.", "AC-1 One.|AC-2 Two."],
  ["a table", "| Id | What |\n| --- | --- |\n| AC-1 | One |\n| AC-2 | Two |", "AC-1 One|AC-2 Two"],
  ["an id that comes again", "- AC-1: One.\n\n## Tests\n\n- AC-1: in a.test.js", "AC-1 One. in a.test.js"],
  ["a plain list", "Goal.\n\n* One\n  * detail\n* Two\n\n---\n\n1) Three", "AC-1 One - detail|AC-2 Two|AC-3 Three"],
  ["ids at the end", "- One (AC-4)\n- Two (AC-7)", "AC-4 One (AC-4)|AC-7 Two (AC-7)"],
  ["code and comments", "---\ntags:\n- x\n---\n```\n- AC-9: no\n```\n<!--\n- AC-8: no\n-->\n- One", "AC-1 One"],
  [
    "a wrapped number",
    "- AC-1: It answers\n  404.\n- AC-2: (Up to\n20)\n-\n- [ ]",
    "AC-1 It answers 404.|AC-2 (Up to 20)",
  ],
  ["a mark and a later comment", "- <!-- is escaped\n- b\n\n<!-- in May -->", "AC-1 <!-- is escaped|AC-2 b"],
  ["a comment after text", "- AC-1: One. <!-- no:\n- AC-2: Two.\n-->", "AC-1 One. <!-- no:|AC-2 Two. -->"],
  ["ids as bold titles", "**AC-1: One.**\n\n**AC-2**\n\nTwo.", "AC-1 One.|AC-2 Two."],
  ["a sentence about an id", "- AC-1: One.\n\nAC-2 was dropped.", "AC-1 One."],
  ["a quotation with colours", "> \x1b[32m- AC-1: One.\x1b[0m\n> - AC-2: Two.", "AC-1 One.|AC-2 Two."],
  ["Korean", "- AC-1: 환불은 반올림한다.", "AC-1 환불은 반올림한다."],
  ["ids with letters", "- AC-1: One.\n- AC-2a: Two.\n- AC-2b: Three.", "AC-1 One.|AC-2a Two.|AC-2b Three."],
  [
    "ids with dots",
    "## AC-1\n- AC-1.1: One.\n- AC-1.2. Two.\n  - AC-1.2.1 Three.",
    "AC-1.1 One.|AC-1.2 Two.|AC-1.2.1 Three.",
  ],
  ["other prefixes", "- **FR-001**: One.\n- NFR-2: Two.\n- UTF-8: no", "FR-001 One.|NFR-2 Two."],
  ["an item without an id", "## Acceptance criteria\n- AC-4: One.\n- Two.", "AC-4 One.|AC-5 Two."],
  [
    "other sections",
    "## Background\n- no\n## Background jobs\n- One\n## 3. Out of scope\n- no\n- FR-9: no",
    "AC-1 One",
  ],
  [
    "titles that are no headings",
    "Background\n---\n- no\n\nTo do\n---\n- One\n- Non-goals:\n  - no\n\n**Out of scope:**\n- no",
    "AC-1 One",
  ],
  [
    "an ADR",
    "# ADR-7: Queue\n## Considered Options\n- no\n## Decision\n- One\n## Pros and Cons of the Options\n### Redis\n- no",
    "AC-1 One",
  ],
  [
    "steps",
    "- GIVEN a\n- WHEN b\n- THEN c\n- AND d\n- WHEN e\n- THEN f",
    "AC-1 GIVEN a WHEN b THEN c AND d|AC-2 WHEN e THEN f",
  ],
  [
    "scenarios in prose",
    "Scenario: A\n  When b\n\nScenario: C\n\nWhen d",
    "AC-1 Scenario: A When b|AC-2 Scenario: C When d",
  ],
  [
    "pasted output",
    "- One\n  ```\nError\n- no\n  ```\n- Two\n<div>\n- Three",
    "AC-1 One ``` Error - no ```|AC-2 Two|AC-3 Three",
  ],
  ["an indented list", "Do this:\n    - One\n    - Two\n\n• Three", "AC-1 One|AC-2 Two|AC-3 Three"],
  ["what looks like a link", "[AC-1]: Done\nAC-2: Two.\n---", "AC-1 Done|AC-2 Two."],
  ["a table without outer bars", "Id | What\n--- | ---\nFR-1 | One", "FR-1 One"],
  [
    "an item about requirements",
    "- One\n- Password requirements:\n  - long\n- Requirements:\n  - few",
    "AC-1 One|AC-2 Password requirements: - long|AC-3 Requirements: - few",
  ],
  ["an item that lists the criteria", "- Owner: Dana\n- Acceptance criteria:\n  - One\n  - Two", "AC-1 One|AC-2 Two"],
  ["a qualified heading", "# Bug\n## Today\n- It crashes\n## User acceptance criteria\n- One", "AC-1 One"],
  ["one feature's criteria", "## Sign-up\n- One\n## Password acceptance criteria\n- Two", "AC-1 One|AC-2 Two"],
  [
    "one feature's criteria beside ids",
    "- FR-1: One\n## Notes\n### Lockout acceptance criteria\n- Two",
    "FR-1 One|AC-1 Two",
  ],
  ["criteria by feature", "## Today\n- no\n## Criteria\n### Lockout acceptance criteria\n- One", "AC-1 One"],
  ["two titles in one", "## Today\n- no\n## Definition of Done / Acceptance Criteria\n- One", "AC-1 One"],
  [
    "a sentence about old criteria",
    "## Background\nThe old one was built for these acceptance criteria:\n- no\n## Criteria\n- One",
    "AC-1 One",
  ],
  ["a section about requirements", "## Sign-up\n- One\n## Password requirements\n- Two", "AC-1 One|AC-2 Two"],
  [
    "two kinds of requirements",
    "## Today\n- no\n## Requirements\n- One\n## Security requirements\n- Two",
    "AC-1 One|AC-2 Two",
  ],
  ["a sentence in an aside", "## Background\nIt was built for these\nrequirements:\n- no\n## Tasks\n- One", "AC-1 One"],
  [
    "an option's merits",
    "## Considered Options\n### Redis\nIt meets these requirements:\n- no\n## Decision\n- One",
    "AC-1 One",
  ],
  [
    "a document's title",
    "# Requirements\n## Today\n- no\n## System requirements\n- no\n## Criteria\n- AC-1: One",
    "AC-1 One",
  ],
  ["one section with parts", "## Acceptance criteria\n- One\n### Errors\n- Two", "AC-1 One|AC-2 Two"],
  ["a title of two parts", "## Background and motivation\n- no\n## Links and buttons\n- One", "AC-1 One"],
  [
    "a title with an id",
    "# REQ-42: Export\n## Background\n- no\n## Acceptance criteria\n- One\n- Two",
    "REQ-42 Export|AC-1 One|AC-2 Two",
  ],
  ["prose under an id", "## AC-1 One\n### Acceptance\nMore.", "AC-1 One Acceptance More."],
  ["a title right below prose", "Export.\nOut of scope:\n- no\n\nTo do:\n- One", "AC-1 One"],
  ["a title right below an item", "- One\nOut of scope:\n- no", "AC-1 One"],
  ["bars in a cell", "|Id|What|\n|--|--|\n| AC-1 | `a|b` works |\n|AC-2|`c\\|d`|", "AC-1 `a|b` works|AC-2 `c|d`"],
  ["prose alone", "Make it good.", ""],
])("criteria from %s", (_, document, expected) => {
  const found = readSpec(`${document}\n`).criteria.map(({ id, text }) => `${id} ${text}`);
  expect(found.join("|")).toBe(expected);
});

const SPEC_KIT = `# Feature Specification: Export
**Status**: Draft
## User Scenarios & Testing *(mandatory)*
### User Story 1 - Export (Priority: P1)
**Why this priority**: It is asked for.

**Acceptance Scenarios**:

1. **Given** a cart, **When** it is exported, **Then** there is a file
2. **Given** no cart, **When** it is exported, **Then** it fails
---
### Edge Cases
- What happens when the disk is full?
## Requirements *(mandatory)*
### Functional Requirements
- **FR-001**: System MUST write CSV
### Key Entities *(include if feature involves data)*
- **Cart**: what is bought
## Success Criteria *(mandatory)*
### Measurable Outcomes
- **SC-001**: It takes a second
`;
const KIRO = `# Requirements Document
## Glossary
- **Cart**: what is bought
## Requirements
### Requirement 1
**User Story:** As a buyer, I want a file.
#### Acceptance Criteria
1. WHEN a cart is exported THEN the system SHALL write a file
2. IF it is empty THEN the system SHALL fail
### Requirement 2
#### Acceptance Criteria
1. THE system SHALL log it
`;
const OPEN_SPEC = `## ADDED Requirements
### Requirement: Export
The system SHALL export carts.
#### Scenario: A full cart
- **WHEN** it is exported
- **THEN** there is a file
### Requirement: Log
The system SHALL log.
## REMOVED Requirements
### Requirement: Fax
**Reason**: Nobody has one.
`;

test.each([
  [
    "spec-kit",
    SPEC_KIT,
    "AC-1 AC-2 FR-001 SC-001",
    "**Given** a cart, **When** it is exported, **Then** there is a file",
    ["Edge Cases", "Key Entities (include if feature involves data)"],
  ],
  ["Kiro", KIRO, "AC-1.1 AC-1.2 AC-2.1", "WHEN a cart is exported THEN the system SHALL write a file", ["Glossary"]],
  [
    "OpenSpec",
    OPEN_SPEC,
    "AC-1 AC-2",
    "Scenario: A full cart - **WHEN** it is exported **THEN** there is a file",
    ["REMOVED Requirements"],
  ],
])("the layout of %s", (_, document, ids, first, sections) => {
  const { criteria, leftOut } = readSpec(document);
  expect(criteria.map(({ id }) => id).join(" ")).toBe(ids);
  expect(criteria[0]?.text).toBe(first);
  expect(leftOut.map(({ section }) => section)).toEqual(sections);
});

test("whatever stands around it, an item is part of a criterion or is listed as left out", () => {
  const items = [
    "- ITEM",
    "  - ITEM",
    "      1. ITEM",
    "> * ITEM",
    "- AC-1: ITEM",
    "FR-2: ITEM",
    "- THEN ITEM",
    "- ITEM:",
    "- WHEN ITEM",
  ];
  const others = [
    "",
    "prose",
    "---",
    "===",
    "<div>",
    "## Notes",
    "# Criteria",
    "### Scenario: a",
    "## AC-3",
    "Out of scope:",
    "a | b\n--|--",
    "\tx",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...items, ...others), { maxLength: 12 }), (lines) => {
      const document = lines.map((line, index) => line.replace("ITEM", `item${index}.`)).join("\n");
      const { criteria, leftOut } = readSpec(document);
      const seen = [...criteria, ...leftOut].map(({ text }) => text).join(" ");
      for (const word of document.match(/item\d+\./g) ?? []) expect(seen, document).toContain(word);
    }),
    { seed: 17, numRuns: 3000 },
  );
});

test("findings link to such ids, the report quotes them, and a reviewer that only knows AC-1 keeps its class", async () => {
  const findings = ["FR-001", "AC-2a", "AC-3.1", "AC-3", "FR-009", "AC-1"].map((link) => ({ link }));
  const spec = "- FR-001: One.\n- AC-2a: Two.\n- AC-3.1: Three.\n## Out of scope\n- FR-009: No.\n";
  const project = makeProject({ base: { "SPEC.md": spec }, reviewers: [reviewer("a", { findings })] });
  const recorded = await runRoundIn(project, { criteria: ["SPEC.md"] });

  expect(recorded.round.links.criteria_ids).toEqual(["FR-001", "AC-2a", "AC-3.1"]);
  expect(recorded.findings.map(({ link }) => link)).toEqual(["FR-001", "AC-2a", "AC-3.1", "AC-3", "", ""]);
  expect(recorded.findings.filter((finding) => finding.class !== "defect")).toEqual([]);
  const cited = (await reportOf(project)).groups.flatMap((group) =>
    group.findings.flatMap(({ criteria = [] }) => criteria),
  );
  expect(cited.map(({ text }) => text).sort()).toEqual(["One.", "Three.", "Two."]);
});

test.each(["spar", "spar-run", "spar-gate"])("%s does not load the Markdown parser when it starts", async (name) => {
  const entry = `src/cli/entries/${name}.ts`;
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    loader: { ".md": "text", ".css": "text", ".html": "text", ".toml": "text", ".txt": "text" },
    write: false,
    metafile: true,
  });
  const loaded = new Set([entry]);
  for (const file of loaded)
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") loaded.add(path);
  expect(loaded.size).toBeGreaterThan(10);
  expect(loaded).not.toContain("marked");
});
