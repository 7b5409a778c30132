/**
 * Derives the original's name from that of a backup, editor or numbered copy. Any name can be an original here, so
 * these markers are narrower than those of secret-names.ts: `report2.txt` is not a copy of `report.txt`.
 */

const BACKUP_WORD = "(?:bak|bkp|bck|backup|old|orig|copy)";
const FILE_MANAGER_WORD = "(?:copy|kopie|copie|copia|cópia|kopia|kopi|kopio|kopya|копия|副本|복사본|コピー)";
const NUMBER = String.raw`\d[\d_-]*`;
const END = "(?=/|$)";
const BEFORE_EXTENSION = String.raw`(?=(?:\.[a-z\d]+){0,2}${END})`;

const COPY_MARKERS = [
  // `a.txt~`, `a.txt.~1~`, `#a.txt#`
  String.raw`(?:\.~\d+~|[~#])${END}`,
  // `a.txt.save`, `.a.txt.swp`, `a.txt.gz`
  String.raw`\.(?:bk|saved?|original|prev|new|te?mp|rej|sw[m-p]|un(?=~)|gz|bz2|xz|zst)~?${END}`,
  // `a.txt.1`, `a.txt-2024-01-31`
  String.raw`[._-](?<=\.[a-z][a-z\d]*.)${NUMBER}${END}`,
  // `a.txt.bak`, `a_old.txt`, `a.backup-2.txt`, and `a_BASE_123.txt` from git mergetool
  String.raw`[._-](?:${BACKUP_WORD}(?:[._-]?${NUMBER})?|(?:base|local|remote)_\d+|sync-conflict-[\w-]+)${BEFORE_EXTENSION}`,
  // `a (1).txt`, `a 2.txt`, `a - Copy.txt`
  String.raw`(?: ?\((?:\d{1,3}|[^()/]*${FILE_MANAGER_WORD}[^()/]*)\)| \d{1,2}|(?: [-–—] |[ の的])${FILE_MANAGER_WORD})${BEFORE_EXTENSION}`,
  // `#a.txt`, `.#a.txt`, `._a.txt`, `~$a.docx`, `Copy of a.txt`
  String.raw`(?<![^/])(?:\.?#|\._|~\$|${FILE_MANAGER_WORD} (?:(?:of|von|de|di|van) )?)`,
];
const COPY_MARKER = new RegExp(COPY_MARKERS.join("|"), "i");
/** Vim also prefixes a dot, unless the name has one. */
const VIM_FILE = /^\..+\.(?:sw[m-p]|un~)$/i;

/** Returns the names that `name` may be a copy of, with one more marker removed in each. */
export function listOriginalNames(name: string): string[] {
  const originals: string[] = [];
  for (let current = name; COPY_MARKER.test(current); originals.push(current))
    current = current.replace(COPY_MARKER, "");
  if (VIM_FILE.test(name)) originals.push(...originals.map((original) => original.slice(1)));
  return originals.filter((original) => !/^\.{0,2}$/.test(original));
}

/** Returns the paths that `path` may be a copy of, by its own name or by that of one directory above it. */
export function listOriginalPaths(path: string): string[] {
  if (!COPY_MARKER.test(path)) return [];
  const names = path.split("/");
  return names.flatMap((name, index) =>
    listOriginalNames(name).map((original) => names.with(index, original).join("/")),
  );
}
