import type { Permissions } from "../../protocol/agent-profile.ts";
import { createExactMatcher, createGrant } from "./grant.ts";
import { fold, isWithin } from "./paths.ts";
import { GENERIC_SECRET_SOURCES, isInSecretLocation, isSecretFile, SECRET_KEYWORDS } from "./secret-names.ts";

/** What a run may do with one path. `Rules` returns shared objects, so never modify one. */
export interface Access {
  read: boolean;
  /** `ask` needs a person: no policy or standing grant is enough. What cannot be read can at most be created. */
  write: "yes" | "ask" | "no";
  /** Completes a sentence that begins with the path. Absent when nothing is restricted. */
  why?: string;
  /** Another program executes or obeys the file. It may be unreadable too, as `.envrc` is; no command may create it. */
  isAutorun?: boolean;
}

export interface RuleOptions {
  permissions: Pick<Permissions, "read" | "write">;
  readOnly?: boolean;
  /** Callwright's own directory, when it lies inside the workspace. */
  home?: string;
  /** The `.git` directories that the run made itself. */
  newRepositories?: ReadonlySet<string>;
}

/** Paths are relative to the workspace, with forward slashes; the workspace itself is ".". */
export type Rules = (path: string, isDirectory?: boolean) => Access;

/** Files that another program executes or obeys without asking. A leading `*` matches any text. */
const AUTORUN_NAMES = `
  .envrc .vscode *.code-workspace .idea .zed .devcontainer .devcontainer.json .exrc .nvim.lua .lvimrc .dir-locals.el
  .husky .githooks .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .gitconfig .gitmodules
  mise.toml .mise.toml .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gdbinit .lldbinit .rprofile
  agents.md claude.md claude.local.md gemini.md .agents .claude .codex .gemini .cursor .cursorrules .windsurf
  .windsurfrules .clinerules .continue .opencode opencode.json opencode.jsonc .aider.conf.yml .mcp.json
  .github/copilot-instructions.md`
  .trim()
  .split(/\s+/);

/** Matches a folded path that has one of `names` as a segment. */
function createSegmentPattern(names: string[]): RegExp {
  const alternatives = names.map((name) =>
    name.startsWith("*") ? RegExp.escape(name.slice(1)) : `(?:^|/)${RegExp.escape(name)}`,
  );
  return new RegExp(`(?:${alternatives.join("|")})(?:/|$)`);
}

const AUTORUN = createSegmentPattern(AUTORUN_NAMES);
const OWN_SETTINGS = createSegmentPattern([".callwright"]);
const GIT = createSegmentPattern([".git"]);
/** What tells git to run a program, or to take its settings from another directory. */
const GIT_SETTINGS =
  /(?:^|\/)\.git\/(?:(?:modules|worktrees)\/.+\/)?(?:hooks(?:\/|$)|(?:config|config\.worktree|commondir)$)/;
/** Published packages are full of certificates and editor settings, none of them the user's. */
const PACKAGES = /(?:^|\/)(?:node_modules|site-packages)(?:\/|$)/i;

/** Matches every path that a name-based rule can apply to. All other paths skip those rules and `fold`. */
const MAY_HAVE_NAME_RULE = createKeywordPattern(
  [...SECRET_KEYWORDS, ...AUTORUN_NAMES, ".callwright", ".git"],
  GENERIC_SECRET_SOURCES,
);

/**
 * Matches non-ASCII text, one of `wordSources` at the start of a word, or a keyword. A keyword that begins with a letter
 * must begin a word, unless it has a leading `*`.
 */
function createKeywordPattern(keywords: string[], wordSources: string[]): RegExp {
  // V8 factors out the common prefixes of sorted alternatives.
  const createAlternation = (texts: string[]) => texts.toSorted().map(RegExp.escape).join("|");
  const words = keywords.filter((keyword) => /^[a-z]/.test(keyword));
  const others = keywords.filter((keyword) => !words.includes(keyword)).map((keyword) => keyword.replace("*", ""));
  return new RegExp(
    `(?:^|[^a-z])(?:${createAlternation(words)}|${wordSources.join("|")})|${createAlternation(others)}|[^ -~]`,
    "i",
  );
}

const OWN_DATA: Access = { read: false, write: "no", why: "is Callwright's own data and is out of reach" };
const READ_ONLY_RUN: Access = { read: true, write: "no", why: "cannot be changed, because this run is read-only" };
const READ_ONLY_SETTINGS: Access = { read: true, write: "no", why: "holds Callwright's settings and is read-only" };
const READ_ONLY_GIT_SETTINGS: Access = {
  read: true,
  write: "no",
  why: "is part of git's hooks and settings and is read-only",
};
const READ_ONLY_GIT_STATE: Access = { read: true, write: "no", why: "belongs to git and is read-only" };
const AUTORUN_FILE: Access = {
  read: true,
  write: "ask",
  why: "is run or obeyed by another program without asking",
  isAutorun: true,
};
const UNRESTRICTED: Access = { read: true, write: "yes" };

export function isGitState(path: string): boolean {
  return GIT.test(fold(path));
}

/** Whether `path` is at or below a `node_modules` or `site-packages` directory. */
export function isPackagePath(path: string): boolean {
  return PACKAGES.test(path);
}

/** Whether the name of `path` marks it as secret, whatever the permissions are. */
export function isSecretPath(path: string, isDirectory = false): boolean {
  return MAY_HAVE_NAME_RULE.test(path) && isSecret(fold(path), isDirectory);
}

function isSecret(folded: string, isDirectory: boolean): boolean {
  if (isPackagePath(folded)) return false;
  // File names do not apply to directories, since `.env` is also a common name for a Python environment.
  return isInSecretLocation(folded) || (!isDirectory && isSecretFile(folded));
}

/** The one statement of what a run may read and write. File tools and the mounts of commands both follow it. */
export function createRules({ permissions, readOnly, home, newRepositories = new Set() }: RuleOptions): Rules {
  const readable = createGrant(permissions.read, { deniesCopies: true });
  const writable = createGrant(permissions.write);
  // `**` opens neither secrets nor `.git`: a glob has to name them.
  const readGlobs = permissions.read.filter((glob) => !glob.startsWith("!"));
  const grantedSecretLocations = createGrant(readGlobs.filter((glob) => isSecretPath(glob, true)));
  const isGrantedSecretFile = createExactMatcher(readGlobs.filter((glob) => isSecretPath(glob)));
  const grantedGitState = createGrant(permissions.write.filter(isGitState));
  const foldedHome = home && fold(home);
  const formatGlobs = (globs: string[]) => globs.join(", ") || "nothing";
  const unreadableReason = `is out of reach; this agent may read: ${formatGlobs(permissions.read)}`;
  const unwritable: Access = {
    read: true,
    write: "no",
    why: `is read-only; this agent may write: ${formatGlobs(permissions.write)}`,
  };

  /** The access to `path` if it is readable. `folded` is undefined when no name-based rule applies. */
  function getWriteAccess(path: string, isDirectory: boolean, folded: string | undefined): Access {
    if (readOnly) return READ_ONLY_RUN;
    if (folded && OWN_SETTINGS.test(folded)) return READ_ONLY_SETTINGS;
    if (folded && GIT.test(folded)) {
      if (GIT_SETTINGS.test(folded)) return READ_ONLY_GIT_SETTINGS;
      const isGranted =
        grantedGitState.covers(path, isDirectory) || newRepositories.values().some((git) => isWithin(path, git));
      if (!isGranted) return READ_ONLY_GIT_STATE;
    }
    if (!writable.covers(path, isDirectory)) return unwritable;
    return folded && !isPackagePath(folded) && AUTORUN.test(folded) ? AUTORUN_FILE : UNRESTRICTED;
  }

  return (path, isDirectory = false) => {
    if (foldedHome && isWithin(fold(path), foldedHome)) return OWN_DATA;
    const folded = MAY_HAVE_NAME_RULE.test(path) ? fold(path) : undefined;
    const access = getWriteAccess(path, isDirectory, folded);
    if (folded && isSecret(folded, isDirectory) && !grantedSecretLocations.covers(path) && !isGrantedSecretFile(path)) {
      const why = `${access.isAutorun ? `${access.why} and ` : ""}may hold secrets, so agents cannot read it`;
      return { ...access, read: false, write: access.write === "no" ? "no" : "ask", why };
    }
    const isReadable = path === "." || readable.covers(path, isDirectory) || (isDirectory && readable.leadsInto(path));
    return isReadable ? access : { ...access, read: false, why: unreadableReason };
  };
}

const WRITE_ORDER = ["no", "ask", "yes"];

/** For a file that has two names. */
export function stricter(a: Access, b: Access): Access {
  const [low, high] = WRITE_ORDER.indexOf(a.write) <= WRITE_ORDER.indexOf(b.write) ? [a, b] : [b, a];
  return low.read && !high.read ? { ...high, write: low.write } : low;
}
