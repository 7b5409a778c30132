const REDACTED = "[redacted]";
const MIN_SECRET_LENGTH = 8;

const SECRET_WORD = "(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key)";
const SECRET_VARIABLE = new RegExp(`(?:${SECRET_WORD}|_key|_pass)$`, "i");

/** Each pattern matches only the secret, and none backtracks over more than it then consumes. */
const SECRET_PATTERNS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/g,
  /\b(?:sk-|[sr]k_(?:live|test)_|gh[oprsu]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|AIza)[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
];

/** Each captures what comes before the secret. A lookbehind for that would be tried at every character. */
const PREFIXED_SECRETS = [
  /\b(Bearer |Authorization: Basic )[\w.~+/=-]{8,}/g,
  /(:\/\/[^\s:/@]{0,64}:)[^\s/@]{1,256}(?=@)/g,
  // A quoted value, or a bare one. After a colon that needs a digit, so that "token: must be a string" stays.
  new RegExp(String.raw`(${SECRET_WORD}\\?["']? ?[:=] ?\\?["'])[^\s"'\\][^\n"'\\]{3,}`, "gi"),
  new RegExp(String.raw`(${SECRET_WORD}(?:=(?!=)|: ?(?=[^\s"']{0,64}\d)))[^\s"'\\&,;]{4,}`, "gi"),
];

/** Hides what looks like a credential, and the values of this process's secret environment variables. */
export function redactSecrets(text: string): string {
  if (text.length < MIN_SECRET_LENGTH) return text;
  let redacted = text;
  for (const name of Object.keys(process.env)) {
    const value = SECRET_VARIABLE.test(name) ? process.env[name] : undefined;
    if (value && value.length >= MIN_SECRET_LENGTH) redacted = redacted.replaceAll(value, REDACTED);
  }
  for (const pattern of SECRET_PATTERNS) redacted = redacted.replace(pattern, REDACTED);
  for (const pattern of PREFIXED_SECRETS) redacted = redacted.replace(pattern, `$1${REDACTED}`);
  return redacted;
}

const STACK_FRAME = /\n[ \t]+at [^\n]*(?::\d+:\d+\)?|<anonymous>\)?|\(index \d+\))(?=\n|$)/g;
/** A quoted path may hold spaces. */
const ABSOLUTE_PATH =
  /(?<=['"])(?:\/|[A-Z]:\\)[^\n'"]+(?=['"])|(?:file:\/\/|(?<![\w./\\*~…!)\]}-]))(?:\/|[A-Z]:\\)[^\s"'`,;:()<>]+/g;
/** What tells a host's path from a URL's, such as /api/users, in code that an error quotes. */
const HOST_ROOTS = "home Users root tmp private var etc usr opt srv mnt media Volumes run nix data".split(" ");

function isHostPath(path: string): boolean {
  const [start, root = "", next] = path.split("/");
  return start !== "" || (next !== undefined && (HOST_ROOTS.includes(root) || root === process.cwd().split("/")[1]));
}

/** A frame of the user's own program names its file relative to the workspace, or as the reader did. */
function isOwnFrame(frame: string, known: string): boolean {
  const file = /(?:\(|at (?!.*\()(?:async )?)(?:file:\/\/)?(.+):\d+:\d+\)?$/.exec(frame.slice(0, 500))?.[1];
  if (!file) return false;
  return /^(?:[/\\]|\w+:)|[ (][/\\]/.test(file) ? known.includes(file) : true;
}

/** Drops the host's stack frames, and cuts each host path to its last part unless the reader wrote it, in `known`. */
export function redactHostDetails(text: string, known: string): string {
  const trimmed = text.replace(STACK_FRAME, (frame) => (isOwnFrame(frame, known) ? frame : ""));
  return trimmed.replace(ABSOLUTE_PATH, (path) => {
    if (!isHostPath(path) || known.includes(path.replace(/\.$/, ""))) return path;
    return `…/${path.split(/[/\\]/).findLast(Boolean)}`;
  });
}
