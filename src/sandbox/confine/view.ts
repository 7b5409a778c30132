import { hash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { relativeTo } from "../files/paths.ts";
import { realPath } from "../files/workspace.ts";
import { writeSystemConfig } from "../git/system-config.ts";
import { CODE_DIRECTORY, type Confinement } from "./backend.ts";
import { certificatePaths, commandEnvironment } from "./environment.ts";
import { boundSockets, socketsShownBy } from "./host-sockets.ts";
import { alsoReading, inOrder, isShown, type Mount, systemMounts } from "./mounts.ts";
import { searchPath, toolchainFolders } from "./toolchains.ts";

/** All that commands see of the machine. */
export interface View extends Confinement {
  env: Record<string, string>;
  /** The host's sockets that the mounts take into account. */
  sockets: Set<string>;
  /** A file of the host's that they may read and not write, and one beside it that they may not even read. */
  canaries: { writable: string; readable: string };
}

/** Its progress meter costs a model more tokens than most answers. */
const CURL_CONFIG = "silent\nshow-error\n";

export interface ViewOptions {
  root: string;
  home: string;
  /** The directory that stands in for the workspace, and the path at which commands see it. */
  stage: { directory: string; commandRoot: string; gitConfigDirectory: string };
  scratch: Record<"home" | "tmp" | "shm", string>;
}

export function createView({ root, home, stage, scratch }: ViewOptions): View {
  const own = join(home, "sandbox");
  // A cache for each workspace, so that a build in one cannot poison or reveal another.
  const cacheName = hash("sha256", root).slice(0, 16);
  mkdirSync(join(own, cacheName), { recursive: true, mode: 0o700 });
  for (const [name, content] of Object.entries({ ".curlrc": CURL_CONFIG, canary: "" })) {
    if (!existsSync(join(own, name))) writeFileSync(join(own, name), content);
  }
  // Inside the workspace, Callwright's home is hidden, so its files need another path.
  const shown = relativeTo(stage.commandRoot, own) ? "/run/callwright" : own;
  const gitDirectory = shown === own ? stage.gitConfigDirectory : join(shown, "git");
  const [cache, gitConfig, curlConfig] = [join(shown, cacheName), join(gitDirectory, "config"), join(shown, ".curlrc")];
  writeSystemConfig(stage.gitConfigDirectory, gitDirectory);

  const path = searchPath(root);
  const scratchPaths = getScratchPaths(scratch);
  const base: Mount[] = [
    ...systemMounts(),
    ...(["home", "tmp", "shm"] as const).map(
      (name): Mount => ({ path: scratchPaths[name], source: scratch[name], kind: "scratch" }),
    ),
  ];
  const mounts = alsoReading(base, [...toolchainFolders(path, root), ...certificatePaths(), CODE_DIRECTORY]);
  if (stage.commandRoot !== root && isShown(root, mounts)) mounts.push({ path: root, kind: "hidden-folder" });
  mounts.push({ path: stage.commandRoot, source: stage.directory, kind: "workspace" });
  if (isShown(home, mounts)) mounts.push({ path: home, kind: "hidden-folder" });
  mounts.push({ path: gitDirectory, source: stage.gitConfigDirectory, kind: "read" });
  for (const path of [cache, curlConfig]) {
    mounts.push({ path, source: join(own, basename(path)), kind: path === cache ? "write" : "read" });
  }
  const sockets = boundSockets();
  for (const path of socketsShownBy(mounts, sockets)) mounts.push({ path, kind: "hidden-file" });

  const env = commandEnvironment({
    path,
    home: scratchPaths.home,
    temporary: scratchPaths.tmp,
    cache,
    gitConfig,
    curlConfig,
  });
  const canaries = { writable: gitConfig, readable: join(own, "canary") };
  return { mounts: inOrder(mounts), cwd: stage.commandRoot, path, env, sockets, canaries };
}

/** On Linux these cover the real directories, so that toolchains find themselves where they expect to be. */
function getScratchPaths(sources: ViewOptions["scratch"]): ViewOptions["scratch"] {
  if (process.platform !== "linux") return sources;
  const home = realPath(homedir());
  return { home: home === "/" ? "/home" : home, tmp: "/tmp", shm: "/dev/shm" };
}
