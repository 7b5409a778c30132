import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { isWithin } from "../files/paths.ts";
import { realPath } from "../files/workspace.ts";

/**
 * What a command finds at the absolute `path`: the host's `source`, which defaults to that path. Nothing else exists for
 * it. `scratch` and `workspace` are writable directories that stand in for the real ones.
 */
export type Mount = { path: string; source?: string } & (
  | { kind: "read" | "write" | "hidden-file" | "hidden-folder" | "scratch" | "workspace" }
  | { kind: "link"; target: string }
);

export function isWritable({ kind }: Mount): boolean {
  return kind === "write" || kind === "scratch" || kind === "workspace";
}

const SYSTEM = {
  linux: "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /sys/devices/system/cpu",
  darwin:
    "/usr /bin /sbin /System/Library /System/Cryptexes /Library/Developer /Library/Frameworks /opt/homebrew /Applications/Xcode.app /private/var/db/timezone /private/var/select",
};

/** /etc is never shown whole: it holds the machine's keys, and root could read them. */
const SETTINGS = `alternatives ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates pki/ca-trust pki/tls/certs
  pki/tls/cert.pem crypto-policies ld.so.cache ld.so.conf ld.so.conf.d passwd group hosts nsswitch.conf localtime
  os-release protocols services mime.types fonts`;
const RUNTIME_SETTINGS = /^(?:java|python|perl|ld-musl)/;

export function systemMounts(): Mount[] {
  const isMac = process.platform === "darwin";
  const etc = isMac ? "/private/etc" : "/etc";
  const settings = [...SETTINGS.split(/\s+/), ...readdirSync(etc).filter((name) => RUNTIME_SETTINGS.test(name))];
  const folders = SYSTEM[isMac ? "darwin" : "linux"].split(" ").filter(existsSync);
  return [
    ...folders.map(
      (path): Mount =>
        lstatSync(path).isSymbolicLink() ? { path, kind: "link", target: readlinkSync(path) } : { path, kind: "read" },
    ),
    ...readable(settings.map((name) => join(etc, name))),
  ];
}

function readable(paths: string[]): Mount[] {
  return paths.filter(existsSync).map((path) => ({ path, kind: "read" }));
}

/** Adds read-only mounts for those paths, and the places that they lead to, that `mounts` do not show yet. */
export function alsoReading(mounts: Mount[], paths: string[]): Mount[] {
  const all = [...mounts];
  for (const mount of inOrder(readable(paths.flatMap((path) => [resolve(path), realPath(path)])))) {
    if (isShown(mount.path, all)) continue;
    // A program finds its libraries from its real path, so a link to a file must stay a link.
    const isFileLink = lstatSync(mount.path).isSymbolicLink() && statSync(mount.path).isFile();
    all.push(isFileLink ? { path: mount.path, kind: "link", target: realPath(mount.path) } : mount);
  }
  return all;
}

export function isShown(path: string, mounts: Mount[]): boolean {
  const innermost = inOrder(mounts.filter((mount) => isWithin(path, mount.path))).at(-1);
  return innermost !== undefined && ["read", "write", "link"].includes(innermost.kind);
}

/** The file systems that are made read-only last, once the mounts inside them are in place. */
export function sealedPaths(mounts: Mount[]): string[] {
  return ["/", "/proc", ...mounts.filter(({ kind }) => kind === "hidden-folder").map(({ path }) => path)];
}

/** Outer paths first, so that inner ones override them. Of two at one path, the later wins. */
export function inOrder(mounts: Mount[]): Mount[] {
  const last = new Map(mounts.map((mount) => [mount.path, mount]));
  return [...last.values()].sort((a, b) => a.path.split(sep).length - b.path.split(sep).length);
}
