import nativePaths from "node:path";

type PlatformPath = typeof nativePaths.posix;

/** Alternate streams, device names, and the trailing dots and spaces that Windows drops. */
const WINDOWS_ALIAS = /:|[. ]$|^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** The path relative to `root`, with forward slashes, or nothing when it lies outside. Links are not followed. */
export function relativeTo(root: string, given: string, paths: PlatformPath = nativePaths): string | undefined {
  const relative = paths.relative(root, paths.resolve(root, given));
  const names = relative.split(paths.sep);
  if (names[0] === ".." || paths.isAbsolute(relative)) return undefined;
  if (paths.sep === "\\" && names.some((name) => WINDOWS_ALIAS.test(name))) return undefined;
  return names.join("/") || ".";
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** One spelling for all the names that some file system takes to be the same. */
export function fold(path: string): string {
  if (/^[ -~]*$/.test(path)) return path.toLowerCase();
  return path
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .toLowerCase();
}

/** The folders that a relative path lies in, outermost first, without the workspace itself. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

const SYSTEM_TREE =
  /^\/(?:private\/)?(?:bin|boot|dev|etc|lib(?:32|64|x32)?|proc|run(?!\/media\/)|sbin|snap|sys|usr(?!\/(?:local\/)?src\/)|var\/(?:cache|db|lib|log|spool)|System|Library|Applications)(?:\/|$)/;
/** Projects may live below these, but each as a whole is shared by many users or programs. */
const SHARED_FOLDER = /^\/(?:private\/?)?(?:home|Users|root|tmp|var|var\/tmp|opt|srv|mnt|media|Volumes)?$/;
const WINDOWS_SYSTEM = /^[a-z]:\\(?:users$|$|(?:windows|program files(?: \(x86\))?|programdata)(?:\\|$))/i;
const USER_SETTINGS = /^(?:\.ssh|\.gnupg|\.aws|\.kube)(?:\/|$)|^(?:\.config|\.local|\.local\/share|Library|AppData)$/i;

/** Why a folder cannot be a workspace, if it cannot. All three paths are real and absolute. */
export function whyRefused(
  root: string,
  { userHome, home }: { userHome: string; home: string },
  paths: PlatformPath = nativePaths,
): string | undefined {
  const below = relativeTo(root, userHome, paths);
  if (below) return below === "." ? "is your home folder" : "contains your home folder";
  if (relativeTo(home, root, paths)) return "holds Callwright's own data";
  if (USER_SETTINGS.test(relativeTo(userHome, root, paths) ?? "")) return "holds your keys or settings";
  const isSystem = paths.sep === "\\" ? WINDOWS_SYSTEM.test(root) : SYSTEM_TREE.test(root) || SHARED_FOLDER.test(root);
  return isSystem ? "is a system folder" : undefined;
}
