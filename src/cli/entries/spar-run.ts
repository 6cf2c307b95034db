import { main } from "../main.ts";
import { SPAR } from "../spar/program.ts";
import { runCommand } from "../spar/run/command.ts";

void main({ ...SPAR, commands: [runCommand] });
