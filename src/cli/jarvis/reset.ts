import { openRepository } from "../../git/repository.ts";
import { hasPlan } from "../../loops/watch/plan/files.ts";
import { stateFolderOf } from "../../loops/watch/state/folder.ts";
import { resetState } from "../../loops/watch/state/write.ts";
import { defineCommand } from "../command.ts";
import { flag, REPO_OPTION } from "../options.ts";
import { confirm } from "../prompts.ts";

export const resetCommand = defineCommand({
  usage: "reset",
  summary: "Forget the settings and what was reviewed",
  options: (parser) => parser.options({ yes: flag("Delete the plan and the checklist too"), repo: REPO_OPTION }),
  async run(args, context) {
    const { host, stdout } = context;
    const state = stateFolderOf((await openRepository(host, args.repo)).root);
    const hadPlan = hasPlan(state);
    const withPlan =
      args.yes ||
      (hadPlan && context.isInteractive && (await confirm("Delete the plan and the checklist too?", host, false)));
    await resetState(state, { withPlan });
    stdout.line(`Deleted jarvis's state${hadPlan && withPlan ? ", the plan and the checklist" : ""}.`);
    if (hadPlan && !withPlan)
      stdout.line("The plan and the checklist are kept. To delete them too, run: jarvis reset --yes");
  },
});
