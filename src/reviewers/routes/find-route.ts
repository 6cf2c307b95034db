import type { ReviewerConfig } from "../../formats/schemas/config.ts";
import type { Environment } from "../../support/host.ts";
import { agentEnvironment } from "../environment.ts";
import { VENDORS } from "../presets.ts";
import type { Route, RouteRequest } from "./route.ts";

/** The route of any agent. It throws a `Refusal` if the user's set-up cannot be read or followed. */
export async function findRoute(
  agent: Pick<ReviewerConfig, "preset" | "env">,
  request: Omit<RouteRequest, "visible">,
): Promise<Route> {
  const visible = (env: Environment) => agentEnvironment(agent, request.access, env);
  const vendor = VENDORS.get(agent.preset);
  return vendor?.findRoute({ ...request, visible }) ?? { recipient: "your own program", env: visible(request.env) };
}
