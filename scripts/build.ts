// Builds the types, the code and the app's page to dist/.
import { chmodSync, cpSync, globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { modified, node, root } from "./set-up.ts";

export const COMMAND = "dist/cli/main.js";
const PYENV_HOOKS = "sandbox/confine/pyenv-hooks";

export function isStale(): boolean {
  // The page is written last, so a build that was cut short counts as none.
  const built = modified("dist/web/index.html");
  return globSync(["src/**", "web/**", "package-lock.json"], { cwd: root }).some((path) => modified(path) > built);
}

export function build(): void {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  node("node_modules/typescript/bin/tsc", "--emitDeclarationOnly");
  cpSync(join(root, "src", PYENV_HOOKS), join(root, "dist", PYENV_HOOKS), { recursive: true });
  for (const config of ["scripts/bundle.config.ts", "web/vite.config.ts"])
    node(
      "node_modules/vite/bin/vite.js",
      "build",
      "--config",
      config,
      "--configLoader",
      "native",
      "--logLevel",
      "warn",
    );
  chmodSync(join(root, COMMAND), 0o755);
}

if (import.meta.main) build();
