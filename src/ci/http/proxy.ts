import type { Environment } from "../../support/host.ts";

/**
 * The proxy that the environment names for an address. undici 6 has an agent for this, but it prints a warning,
 * and unlike git and curl it does not take `example.com` in NO_PROXY to cover `api.example.com`.
 */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const read = (name: string) => env[name]?.trim() || env[name.toUpperCase()]?.trim() || "";
  const proxy = read(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  const exemptions = read("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/);
  if (proxy === "" || exemptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const domain = entry.replace(/^\*?\./, "");
  const names = [
    hostname.replace(/^\[|\]$/g, ""),
    hostname,
    `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`,
  ];
  return entry === "*" || (domain !== "" && names.some((name) => `.${name}`.endsWith(`.${domain}`)));
}
