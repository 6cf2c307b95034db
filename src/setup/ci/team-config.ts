import { PROJECT_CONFIG } from "../../config/project-config.ts";
import { parseTomlFile } from "../../config/toml-file.ts";
import { ignoreUserError } from "../../support/errors.ts";
import { asObject, type JsonObject } from "../../support/json.ts";
import { visible } from "../../support/safe-text.ts";
import { type PlannedFile, planFile, readExisting } from "./files.ts";

const HEADING =
  "# The team's rules for reviews. CI reads them from the base branch, so a change cannot loosen its own.\n";

const BLOCK_ON = `# Major and critical defects block a merge. Minor ones are shown, and pass.
block_on = "major"
`;
const REQUIRE_APPEAL = `# Rejecting a defect takes a person's own words, or a reviewer who agrees in "spar appeal".
require_appeal = true
`;
const CHECK_PATHS = `# Where the tests are, guessed from the tracked files. Most findings in these paths do not block,
# so take out any that holds product code.
`;
const COUNT = `# A round that follows a complete gate does not count toward the cap, so more pushes to a sound change use none up.
count = "after-findings"
`;

/** A key that the project has set is its own decision, so only the others are suggested. */
export function planTeamConfig(root: string, checkPaths: readonly string[]): PlannedFile {
  const keys = Object.entries({
    block_on: BLOCK_ON,
    require_appeal: REQUIRE_APPEAL,
    check_paths: `${CHECK_PATHS}check_paths = ${tomlList(checkPaths)}\n`,
  });
  const content = [HEADING, ...keys.map(([, text]) => text), `[caps]\n${COUNT}`].join("\n");
  const existing = readKeys(root);
  const missing = keys.filter(([key]) => !(key in existing)).map(([, text]) => text);
  const addition = [
    missing.length > 0 ? `# Above the first [table]:\n${missing.join("")}` : "",
    "count" in asObject(existing.caps)
      ? ""
      : `${existing.caps ? "# Among your caps:" : "# At the end:\n[caps]"}\n${COUNT}`,
  ];
  return planFile(root, PROJECT_CONFIG, content, addition.filter(Boolean).join("\n"));
}

function readKeys(root: string): JsonObject {
  const text = readExisting(root, PROJECT_CONFIG) ?? "";
  try {
    return asObject(parseTomlFile(PROJECT_CONFIG, Buffer.from(text)).data);
  } catch (error) {
    return ignoreUserError(error) ?? {};
  }
}

/** TOML reads a JSON string, once the control characters that JSON allows are spelt out. */
function tomlList(items: readonly string[]): string {
  return items.length === 0 ? "[]" : `[\n${items.map((item) => `  ${visible(JSON.stringify(item))},\n`).join("")}]`;
}
