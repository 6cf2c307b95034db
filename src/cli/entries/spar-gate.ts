import { main } from "../main.ts";
import { gateCommand } from "../spar/gate.ts";
import { SPAR } from "../spar/program.ts";

void main({ ...SPAR, commands: [gateCommand] });
