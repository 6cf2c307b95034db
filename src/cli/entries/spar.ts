import { defineCommandGroup } from "../command.ts";
import { watchCommand } from "../jarvis/watch.ts";
import { JEFFY_SUMMARY, jeffyCommands } from "../jeffy/commands.ts";
import { main } from "../main.ts";
import { actionCommand } from "../spar/action/command.ts";
import { appealCommand } from "../spar/appeal.ts";
import { capReportCommand } from "../spar/cap-report.ts";
import { collectCommand } from "../spar/collect.ts";
import { configCommand } from "../spar/config.ts";
import { demoCommand } from "../spar/demo.ts";
import { doctorCommand } from "../spar/doctor.ts";
import { extendCommand } from "../spar/extend.ts";
import { gateCommand } from "../spar/gate.ts";
import { initCommand } from "../spar/init.ts";
import { installCommand, uninstallCommand } from "../spar/install/command.ts";
import { persistCommand } from "../spar/persist/command.ts";
import { SPAR } from "../spar/program.ts";
import { pullCommand } from "../spar/pull.ts";
import { pushCommand } from "../spar/push.ts";
import { recordCommand } from "../spar/record.ts";
import { reportCommand } from "../spar/report/command.ts";
import { respondCommand } from "../spar/respond.ts";
import { restartCommand } from "../spar/restart.ts";
import { runCommand } from "../spar/run/command.ts";
import { statsCommand } from "../spar/stats/command.ts";
import { statusCommand } from "../spar/status.ts";
import { summaryCommand } from "../spar/summary.ts";
import { triageCommand } from "../spar/triage/command.ts";
import { verifyCommand } from "../spar/verify.ts";
import { waiveCommand } from "../spar/waive.ts";

void main({
  ...SPAR,
  commands: [
    demoCommand,
    initCommand,
    doctorCommand,
    configCommand,
    runCommand,
    statusCommand,
    summaryCommand,
    triageCommand,
    appealCommand,
    gateCommand,
    recordCommand,
    waiveCommand,
    capReportCommand,
    extendCommand,
    restartCommand,
    reportCommand,
    statsCommand,
    pushCommand,
    pullCommand,
    verifyCommand,
    collectCommand,
    respondCommand,
    watchCommand,
    persistCommand,
    defineCommandGroup("jeffy", JEFFY_SUMMARY, jeffyCommands(process.argv.slice(3))),
    installCommand,
    uninstallCommand,
    actionCommand,
  ],
});
