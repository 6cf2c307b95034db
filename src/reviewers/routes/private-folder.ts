import path from "node:path";
import { writeFileAtomic } from "../../support/files.ts";
import { withTempFolder } from "../../support/temp-folder.ts";
import type { Route } from "./route.ts";

/** Makes the route's private folder, if it has one, and lends `use` the route that names it. */
export function withPrivateFolder<T>(route: Route, use: (route: Route, folder?: string) => Promise<T>): Promise<T> {
  if (!route.privateFolder) return use(route);
  const { variable, files } = route.privateFolder;
  return withTempFolder((folder) => {
    for (const [name, content] of Object.entries(files)) writeFileAtomic(path.join(folder, name), content);
    return use({ ...route, env: { ...route.env, [variable]: folder }, writable: [folder] }, folder);
  });
}
