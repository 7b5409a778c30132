/** Whether the content of a path must not be read. */
type PathFilter = (path: string) => boolean;

const REDACTED = "[redacted]";

const GIT_DIRECTORY_PATH = /^(.*\/)?[^/]*\.git\/(.+)$/is;
const CONFIG_FILE = /(?:^|\/)(?:\.gitmodules|\.lfsconfig|config\.worktree|[^/]*\.gitconfig[^/]*)$/i;
const REPOSITORY_CONFIG = /^[ \t]*repositoryformatversion[ \t]*=/im;
/** Stores of file contents, which do not say which path each came from. */
const CONTENT_STORE = /^(?:modules\/.+\/)?(?:objects|lfs|rr-cache|lost-found)\/(?!info\/)/i;
/** Written by git with URLs in them. A bare repository can have any name, so these count in any directory. */
const LOG_FILE = /(?:^|\/)(?:FETCH_HEAD|logs\/HEAD|logs\/refs\/.+)$/;

/** The password may contain an unescaped `@` or `/`. `host:8080/@scope` is not a password. */
const URL_USER_INFO = /(?<=(\w{0,20}):\/\/)(?:[^\s/:]{0,999}:(?!\d+\/)[^\s"]{0,4000}|[^\s/"]{1,4000})@/g;
const URL_TOKEN = /([?&;][\w-]{0,40}(?:token|key|secret|password|auth|sig|signature)=)[^\s&"']+/gi;
const CONFIG_SECTION = /^\s*\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]/;
const CONFIG_ENTRY = /^([\s#;]*([\w-]+)\s*=[ \t]*)(.*)$/s;
const SECRET_KEY = /header$|pass|token|secret|cookie|apikey|api-key|accesskey|privatekey|^(?:auth|key|pat)$/i;
const SECRET_VALUE = /authorization:|bearer |(?:password|token|secret)[=:]|sshpass|^"?[^\s/:@]+:[^\s/@]+@/i;
const CREDENTIAL_SETTING = /^(?:helper|username)$/i;
const NON_SECRET_VALUE = /^(?:true|false|yes|no|on|off|[01]|store|cache|manager|osxkeychain|libsecret|)\s*$/i;

/**
 * Returns `bytes` without git's credentials and without saved diffs of hidden files, or undefined if nothing of `path`
 * may be read. Returns the same buffer if there is nothing to redact. Paths are relative to the workspace.
 */
export function redactGitFile(path: string, bytes: Buffer, isHidden: PathFilter): Buffer | undefined {
  const [, workTreePrefix = "", innerPath] = GIT_DIRECTORY_PATH.exec(path) ?? [];
  if (innerPath && CONTENT_STORE.test(innerPath)) return undefined;
  const applyRedaction = (redact: (text: string) => string) => {
    const text = bytes.toString("latin1");
    const redacted = redact(text);
    return redacted === text ? bytes : Buffer.from(redacted, "latin1");
  };
  const isRepositoryConfig = /(?:^|\/)config$/.test(path) && (innerPath || REPOSITORY_CONFIG.test(bytes.toString()));
  if (isRepositoryConfig || CONFIG_FILE.test(path)) return applyRedaction(redactConfig);
  if (innerPath) return applyRedaction((text) => redactMetadata(text, (file) => isHidden(workTreePrefix + file)));
  return LOG_FILE.test(path) ? applyRedaction(redactUrls) : bytes;
}

/** Redacts any file in a git directory. Like every function here, it preserves the number of lines. */
export function redactMetadata(text: string, isHidden: PathFilter): string {
  const hasSections = /^\s*\[[\w.-]+[ \]]/m.test(text.slice(0, 2000));
  return redactDiffs(hasSections ? redactConfig(text) : redactUrls(text), isHidden);
}

function redactUrls(text: string): string {
  return text
    .replace(URL_USER_INFO, (userInfo, scheme: string) =>
      // Over HTTP, a token is often given as the user name.
      /ssh/i.test(scheme) && !userInfo.includes(":") ? userInfo : "redacted@",
    )
    .replace(URL_TOKEN, "$1redacted");
}

export function redactConfig(text: string): string {
  const lines = text.split("\n");
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    while (end < lines.length && /\\\r?$/.test(lines[end - 1] ?? "")) end++;
    const entry = lines
      .slice(start, end)
      .join("\n")
      .replace(/\\\r?\n/g, "");
    const redacted = redactConfigEntry(entry);
    if (redacted !== entry) lines.fill("", start, end)[start] = redacted;
  }
  return lines.join("\n");
}

function redactConfigEntry(line: string): string {
  const section = CONFIG_SECTION.exec(line)?.[0] ?? "";
  const [, prefix = "", key = "", value = ""] = CONFIG_ENTRY.exec(line.slice(section.length)) ?? [];
  const isSecret =
    SECRET_KEY.test(key) || CREDENTIAL_SETTING.test(key) || SECRET_VALUE.test(redactUrls(value).replace(URL_TOKEN, ""));
  return redactUrls(isSecret && !NON_SECRET_VALUE.test(value) ? section + prefix + REDACTED : line);
}

/** Redacts the hunks of hidden files, as left by `git commit -v`, `git add -p`, `git rebase` and `git am`. */
function redactDiffs(text: string, isHidden: PathFilter): string {
  return text
    .split(/^(?=diff --(?:git|cc) )/m)
    .map((section) => {
      const hunkOffset = section.search(/^(?:@@|GIT binary patch)/m);
      if (!section.startsWith("diff --") || hunkOffset < 0) return section;
      const header = section.slice(0, hunkOffset);
      const paths = header.match(/(?<=^(?:---|\+\+\+) ).*|(?<=^diff --git .* )"?b\/.*/gm) ?? [];
      if (!paths.some((path) => isHiddenDiffPath(path.trimEnd(), isHidden))) return section;
      return header + section.slice(hunkOffset).replace(/[^\n]+/g, REDACTED);
    })
    .join("");
}

function isHiddenDiffPath(path: string, isHidden: PathFilter): boolean {
  // Git quotes a path that has special characters. It counts as hidden without being decoded.
  return path.startsWith('"') || (path !== "/dev/null" && isHidden(path.replace(/^[a-z]\//, "")));
}

/**
 * Puts the redacted lines of `original` back into `changed`, an edited copy of `redacted`. Returns undefined if only
 * some of those lines remain as they were.
 */
export function restoreRedactedLines(original: string, redacted: string, changed: string): string | undefined {
  if (changed.startsWith(redacted)) return original + changed.slice(redacted.length);
  const [originalLines, redactedLines] = [original.split("\n"), redacted.split("\n")];
  const pending = redactedLines
    .keys()
    .filter((index) => redactedLines[index] !== originalLines[index])
    .toArray();
  const redactionCount = pending.length;
  const lines = changed.split("\n").map((line) => {
    const index = pending[0];
    return index !== undefined && line === redactedLines[index] ? originalLines[pending.shift() ?? index] : line;
  });
  const isReplaced = pending.length === redactionCount && !/\[redacted]|redacted@|=redacted/.test(changed);
  return pending.length === 0 || isReplaced ? lines.join("\n") : undefined;
}
