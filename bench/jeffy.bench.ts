import fs from "node:fs";
import path from "node:path";
import { LOOP_STATE } from "../src/loops/jeffy/state/paths.ts";
import type { Figure } from "./figure.ts";
import { bareNode, binPath, execute, ratio, timeInTurns, type Work } from "./measure.ts";
import { withRepository } from "./repository.ts";

const TARGET = { atMost: 1.3 };

export default function jeffy(): Promise<Figure[]> {
  return withRepository(20, (repository) => {
    const input = JSON.stringify({ session_id: "this-chat", hook_event_name: "Stop", last_assistant_message: "Done." });
    const silentHook = (project: string): Work => ({
      run() {
        const place = { ...repository, env: { ...repository.env, CLAUDE_PROJECT_DIR: project }, input };
        const output = execute([process.execPath, binPath("jeffy"), "hook", "stop"], place);
        if (output !== "") throw new Error(`The hook was not silent: ${output}`);
      },
    });
    const stateFile = path.join(repository.cwd, LOOP_STATE);
    fs.mkdirSync(path.dirname(stateFile));
    fs.writeFileSync(stateFile, "---\nsession_id: another-chat\niteration: 2\nmax_iterations: 10\n---\n");
    const { node, noRun, otherChat } = timeInTurns(101, {
      node: bareNode(repository),
      noRun: silentHook(repository.folder),
      otherChat: silentHook(repository.cwd),
    });
    return [
      ratio("the Stop hook with no run, against bare Node", noRun, node, TARGET),
      ratio("the Stop hook in another chat, against bare Node", otherChat, node, TARGET),
    ];
  });
}
