import { unique } from "../support/collections.ts";
import { findAltered, findTouched, markTime } from "../workspace/check.ts";
import type { WorkspaceCopy } from "../workspace/copy.ts";
import type { WorkspaceFile } from "../workspace/layout.ts";
import { emptyWorkspaces } from "../workspace/remove.ts";
import type { Assignment } from "./assignments.ts";

/**
 * Finds out whether workspaces change from now on. A copy that some reviewer could write to is checked as each one
 * ends, so that its review can be kept at once. The others are checked once, at the end.
 */
export function guardWorkspaces(
  assignments: readonly Assignment[],
  files: readonly WorkspaceFile[],
  tempFolder: string,
) {
  const mark = markTime(tempFolder);
  // A native reviewer's copy is checked when its answer is recorded.
  const running = assignments.filter(({ reviewer }) => reviewer.preset !== "native");
  const copies = unique(running.map(({ copy }) => copy));
  const writable = new Set(running.filter(({ isSandboxed }) => !isSandboxed).map(({ copy }) => copy));
  const changed = new Set<WorkspaceCopy>();
  function check(copy: WorkspaceCopy): string | undefined {
    const changedPath = findTouched(copy, files, mark) ?? (writable.has(copy) ? findAltered(copy, files) : undefined);
    if (changedPath !== undefined) changed.add(copy);
    return changedPath;
  }
  return {
    hasChanged: ({ copy }: Assignment) => changed.has(copy),
    /** The first changed path of a reviewer that has just ended. */
    checkNow: ({ copy }: Assignment) => (writable.has(copy) ? check(copy) : undefined),
    /** The first changed path of each of the other copies. It also empties those that did not change. */
    async finish(): Promise<Map<WorkspaceCopy, string | undefined>> {
      const late = new Map(copies.filter((copy) => !writable.has(copy)).map((copy) => [copy, check(copy)]));
      await emptyWorkspaces(
        files,
        copies.filter((copy) => !changed.has(copy)),
      );
      return late;
    },
  };
}
