import type { Backend } from "./backend.ts";
import { type Mount, sealedPaths } from "./mounts.ts";

/** In a user namespace of its own, a command could drop the mounts that keep it from renaming a protected file. */
const ISOLATION =
  "--unshare-all --unshare-user --disable-userns --cap-drop ALL --as-pid-1 --die-with-parent --new-session";

function flagsOf(mount: Mount): string[] {
  const { path, source = path } = mount;
  switch (mount.kind) {
    case "read":
      return ["--ro-bind", source, path];
    case "write":
    case "scratch":
    case "workspace":
      return ["--bind", source, path];
    case "hidden-file":
      return ["--ro-bind", "/dev/null", path];
    case "hidden-folder":
      return ["--tmpfs", path];
    case "link":
      return ["--symlink", mount.target, path];
  }
}

export const bubblewrap: Backend = {
  name: "bubblewrap",
  platform: "linux",
  program: "bwrap",
  probe: async () => `${ISOLATION} --ro-bind / / --proc /proc true`.split(" "),
  async wrap(argv, { mounts, cwd }) {
    const flags = [
      ...ISOLATION.split(" "),
      ...["--proc", "/proc", "--dev", "/dev", "--chdir", cwd],
      ...mounts.flatMap(flagsOf),
      ...sealedPaths(mounts).flatMap((path) => ["--remount-ro", path]),
    ];
    return { args: [...flags, "--", ...argv], input: "" };
  },
};
