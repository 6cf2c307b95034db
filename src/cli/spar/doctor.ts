import { diagnose } from "../../setup/doctor.ts";
import { oneLine } from "../../support/safe-text.ts";
import { defineCommand } from "../command.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { JSON_OPTION } from "../options.ts";
import { styled } from "../terminal.ts";

const STYLES = { ok: "green", warning: "yellow", problem: "red" } as const;

export const doctorCommand = defineCommand({
  usage: "doctor",
  summary: "Check git, the configuration, the reviewers and the sandbox, without a model call",
  examples: [["spar doctor", "Exits 1 if a review could not complete"]],
  options: (parser) => parser.options({ json: JSON_OPTION }),
  async run({ json }, { host, stdout }) {
    const diagnosis = await diagnose(host);
    if (json) stdout.json(diagnosis);
    for (const { name, status, detail, hint } of json ? [] : diagnosis.checks) {
      stdout.line(styled(STYLES[status], status.padEnd(8)), `${name}: ${oneLine(detail)}`);
      if (hint) stdout.line(styled("dim", `        ${hint}`));
    }
    return diagnosis.ok ? EXIT_CODES.ok : EXIT_CODES.problemFound;
  },
});
