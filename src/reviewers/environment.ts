import type { ReviewerConfig } from "../formats/schemas/config.ts";
import { type Environment, filterEnvironment, withoutGitVariables } from "../support/host.ts";
import { VENDORS } from "./presets.ts";

const BASIC_VARIABLE = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_\w+_HOME|NO_COLOR)$/;
const PROXY_VARIABLE = /^(https?|all|no)_proxy$/i;
const CERTIFICATE_VARIABLE =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL|AWS)_CA_BUNDLE|CODEX_CA_CERTIFICATE)$/;
const FORGE_TOKEN =
  /^((GH|GITHUB|GITLAB|GLAB|GL|GITEA|FORGEJO|BITBUCKET)_\w*(TOKEN|PAT|PASSWORD)|CI_(JOB_(TOKEN|JWT\w*)|\w*PASSWORD|REPOSITORY_URL)|ACTIONS_\w*TOKEN\w*|SYSTEM_ACCESSTOKEN|SPAR_GITLAB_TOKEN)$/;

/** What git writes in the reflog for an implementer. Nothing else tells its commits from the user's. */
export const IMPLEMENTER_ACTION = "spar implementer";

/** A vendor reviewer sees only what it needs. A user's own program, or an implementer running tests, sees nearly all. */
export function agentEnvironment(
  agent: Pick<ReviewerConfig, "preset" | "env">,
  access: "read" | "write",
  env: Environment,
): Environment {
  const vendor = VENDORS.get(agent.preset);
  const isAskedFor = (name: string) => agent.env?.includes(name) ?? false;
  if (!vendor || access === "write") {
    const seen = filterEnvironment(withoutGitVariables(env), (name) => !FORGE_TOKEN.test(name) || isAskedFor(name));
    return access === "write" ? { ...seen, GIT_REFLOG_ACTION: IMPLEMENTER_ACTION } : seen;
  }
  const isGeneral = (name: string) =>
    [BASIC_VARIABLE, PROXY_VARIABLE, CERTIFICATE_VARIABLE].some((kind) => kind.test(name));
  return filterEnvironment(env, (name) => isGeneral(name) || vendor.seesVariable(name, env) || isAskedFor(name));
}

export function certificatePaths(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => (CERTIFICATE_VARIABLE.test(name) && value ? [value] : []));
}
