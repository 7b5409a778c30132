import { dirname } from "node:path";
import { type Backend, nodeScript } from "./backend.ts";
import { isWritable, type Mount, sealedPaths } from "./mounts.ts";
import { findProgram } from "./toolchains.ts";

/** What `enter-namespaces` reads from its standard input. */
export interface Entry {
  mounts: Mount[];
  sealed: string[];
  cwd: string;
  argv: [string, ...string[]];
}

const NAMESPACES =
  "--user --map-current-user --keep-caps --mount --propagation slave --pid --net --ipc --uts --fork --kill-child";
const DROP_PRIVILEGES = "--no-new-privs --bounding-set -all --inh-caps -all --ambient-caps -all --";

const loadLauncher = () => import("@deepseek-ai/node-addon-system/landlock-run");

/**
 * Needs only util-linux. Landlock alone can neither hide a file inside a granted folder nor stop a connection, so
 * namespaces give the view and the network. Landlock then holds commands to that view, and forbids them to mount.
 */
export const landlock: Backend = {
  name: "landlock",
  platform: "linux",
  program: "unshare",
  probe: async () => [...NAMESPACES.split(" "), "--mount-proc", (await loadLauncher()).launcherPath(), "--probe"],
  async wrap(argv, { mounts, cwd, path }) {
    const { grantArgs, launcherPath } = await loadLauncher();
    const setpriv = findProgram("setpriv", path);
    if (!setpriv) throw new Error("setpriv, of util-linux, is not installed");
    const launcher = launcherPath();
    // Landlock ignores a rule on a mount point once an overlay covers it, so the workspace's parent gets the rule.
    const writable = mounts.filter(isWritable).map(({ kind, path }) => (kind === "workspace" ? dirname(path) : path));
    const grants = grantArgs({ readOnly: ["/"], readWrite: ["/dev", ...writable] });
    const entry: Entry = {
      mounts: [...mounts, { path: launcher, kind: "read" }],
      sealed: sealedPaths(mounts),
      cwd,
      argv: [setpriv, ...DROP_PRIVILEGES.split(" "), launcher, ...grants, "--", ...argv],
    };
    // The channel to the host is for the runner: Node must not take it up a step earlier.
    const enter = ["/usr/bin/env", "-u", "NODE_CHANNEL_FD", ...nodeScript("enter-namespaces")];
    return { args: [...NAMESPACES.split(" "), "--", ...enter], input: JSON.stringify(entry) };
  },
};
