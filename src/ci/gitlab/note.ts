import type { Report } from "../../formats/schemas/report.ts";
import { renderMarkdownReport } from "../../report/markdown-report.ts";
import type { Host } from "../../support/host.ts";
import { asNumber, asObject } from "../../support/json.ts";
import { gitLabMarkdown } from "../../support/safe-text.ts";
import { type Forge, keepSummary, MAX_SUMMARY_BYTES } from "../forge.ts";
import { callApi } from "../http/call-api.ts";
import { listPages } from "../http/list-pages.ts";
import type { MergeRequest } from "./merge-request.ts";

/** Keeps the report in one note of the merge request, unless it is about a head that has been replaced. */
export async function postNote(
  request: MergeRequest,
  report: Report,
  host: Host,
): Promise<"created" | "updated" | "outdated"> {
  const { data } = await callApi(request.api, { method: "GET", path: pathOf(request) }, host);
  if (asObject(data).sha !== report.head) return "outdated";
  return keepSummary(gitLabForge(request, host), gitLabMarkdown(renderMarkdownReport(report, MAX_SUMMARY_BYTES)));
}

function pathOf({ projectId, number }: MergeRequest): string {
  return `/projects/${projectId}/merge_requests/${number}`;
}

function gitLabForge(request: MergeRequest, host: Host): Forge {
  const { api } = request;
  const notes = `${pathOf(request)}/notes`;
  return {
    listComments: () => listPages(api, `${notes}?order_by=created_at&sort=asc`, host),
    async keepOwn(marked) {
      const { id } = asObject((await callApi(api, { method: "GET", path: "/user" }, host)).data);
      return marked.filter(({ author }) => id !== undefined && asObject(author).id === id);
    },
    createComment: (body) => callApi(api, { method: "POST", path: notes, body: { body } }, host),
    updateComment: ({ id }, body) =>
      callApi(api, { method: "PUT", path: `${notes}/${asNumber(id)}`, body: { body } }, host),
  };
}
