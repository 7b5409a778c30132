import { portsFromLsof } from "../commands/runner/processes.ts";
import type { Backend } from "./backend.ts";
import type { Mount } from "./mounts.ts";

/** What any program needs. Of the system's services it may reach only these: none opens an app or the keychain. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata pseudo-tty ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow process-info-listpids)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.trustd.agent"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

function rulesOf({ kind, path }: Mount): string[] {
  const quoted = `"${path.replace(/["\\]/g, "\\$&")}"`;
  const tree = `(subpath ${quoted})`;
  if (kind === "link") return [];
  if (kind === "read") return [`(allow file-read* ${tree})`, `(deny file-write* file-link ${tree})`];
  if (kind === "hidden-file" || kind === "hidden-folder") {
    return [`(deny file-read-data file-write* file-link ${tree})`];
  }
  // Like a mount, a writable folder cannot itself be renamed.
  return [`(allow file-read* file-write* file-link ${tree})`, `(deny file-write-unlink (literal ${quoted}))`];
}

/** Later rules override earlier ones. macOS has one loopback for all, so the host's ports are denied one by one. */
export function seatbeltProfile(mounts: Mount[], hostPorts: number[]): string {
  const ports = [...new Set(hostPorts)].map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`);
  return [BASE, ...ports, ...mounts.flatMap(rulesOf)].join("\n");
}

export const seatbelt: Backend = {
  name: "seatbelt",
  platform: "darwin",
  program: "sandbox-exec",
  probe: async () => ["-p", "(version 1) (allow default)", "/usr/bin/true"],
  wrap: async (argv, { mounts }) => ({ args: ["-p", seatbeltProfile(mounts, portsFromLsof()), ...argv], input: "" }),
};
