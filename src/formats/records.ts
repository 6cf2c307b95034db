import evidenceSchema from "../../schemas/evidence.schema.json" with { type: "json" };
import extensionSchema from "../../schemas/extension.schema.json" with { type: "json" };
import findingsSchema from "../../schemas/findings.schema.json" with { type: "json" };
import ledgerLineSchema from "../../schemas/ledger-line.schema.json" with { type: "json" };
import restartSchema from "../../schemas/restart.schema.json" with { type: "json" };
import roundSchema from "../../schemas/round.schema.json" with { type: "json" };
import waiverSchema from "../../schemas/waiver.schema.json" with { type: "json" };
import { defineFormat } from "./format.ts";
import type { Finding } from "./schemas/findings.ts";
import type { Extension, LedgerLine, Restart, Waiver } from "./schemas/ledger.ts";
import type { Evidence, Round } from "./schemas/round.ts";

export const roundFormat = defineFormat<Round>(roundSchema);
export const findingsFormat = defineFormat<Finding[]>(findingsSchema);
export const evidenceFormat = defineFormat<Evidence[]>(evidenceSchema);
export const ledgerLineFormat = defineFormat<LedgerLine>(ledgerLineSchema);
export const waiverFormat = defineFormat<Waiver>(waiverSchema);
export const extensionFormat = defineFormat<Extension>(extensionSchema);
export const restartFormat = defineFormat<Restart>(restartSchema);
