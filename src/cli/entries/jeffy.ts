import { JEFFY_SUMMARY, jeffyCommands } from "../jeffy/commands.ts";
import { main } from "../main.ts";

void main({
  name: "jeffy",
  description: `${JEFFY_SUMMARY}.`,
  epilogue: "Exit 0: converged or hunted. 3: converged without an evaluator. 4: stopped short. 5: it needs you.",
  commands: jeffyCommands(process.argv.slice(2), globalThis.jeffyStopInput),
});
