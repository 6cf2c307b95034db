import fs from "node:fs";
import path from "node:path";
import stateSchema from "../../../schemas/persist-state.schema.json" with { type: "json" };
import { defineFormat } from "../../formats/format.ts";
import type { PersistState } from "../../formats/schemas/persist.ts";
import type { Repo } from "../../git/repository.ts";
import { seriesNameOf } from "../../ledger/series-name.ts";
import { Refusal } from "../../support/errors.ts";
import { ifExists, makePrivateFolder, readFileIfExists, removeTree, writeFileAtomic } from "../../support/files.ts";
import { formatJson } from "../../support/json.ts";

const stateFormat = defineFormat<PersistState>(stateSchema);

const STATE_FILE = "state.json";
export const AGENTS_FOLDER = "agents";

/** The folder of a branch's run. It lies in git's own, out of reach of `git clean` and an implementer's file tools. */
export function storeOf(repo: Repo, branch: string): string {
  return path.join(repo.gitDir, "spar-persist", seriesNameOf(branch));
}

export function readState(store: string): PersistState | Refusal | undefined {
  const file = path.join(store, STATE_FILE);
  const text = readFileIfExists(file)?.toString();
  if (text === undefined) return undefined;
  const checked = stateFormat.parse(text);
  if ("value" in checked) return checked.value;
  return new Refusal(`${file} cannot be read: ${checked.problem.message}.`, {
    hint: "Start again without --resume. The commits made so far stay.",
  });
}

export function saveState(store: string, state: PersistState): void {
  makePrivateFolder(store);
  writeFileAtomic(path.join(store, STATE_FILE), formatJson(state));
}

/** Makes room for a new run. The state of the last one is kept beside it. */
export function retireState(store: string): void {
  ifExists(() => fs.renameSync(path.join(store, STATE_FILE), path.join(store, "previous-state.json")));
  removeTree(path.join(store, AGENTS_FOLDER));
}
