const FILE_NAME = /(?<![\w./@-])(?:[\w./-]{1,200}\.[a-z]{1,5}|\.(?:\w+ignore|\w+rc|env|editorconfig))(?![\w(/])/g;

/** A name with no extension is known only by what introduces it. */
const BARE_FILE_NAME =
  /(?<=\bfile (?:named|called) ["'`]?)[\w./-]*\w|(?<=\b(?:file|into) )[A-Z]{3,}\b(?!\.\w)|\b(?:Make|Docker)file\b/g;

export function fileNamesIn(text: string): string[] {
  const bare = (text.match(BARE_FILE_NAME) ?? []).filter((name) => /^[\w/-]+$/.test(name));
  return [...(text.match(FILE_NAME) ?? []), ...bare].filter((name) => !/^(?:Node\.js|e\.g|i\.e)$/i.test(name));
}

export function withoutFileNames(text: string): string {
  return text.replace(FILE_NAME, "");
}

export function isCalled(path: string, name: string): boolean {
  // Of a name with spaces, only the last word can be told from the sentence around it.
  const [whole, end] = [`/${path}`.toLowerCase(), name.replace(/^\.\//, "").toLowerCase()];
  return whole.endsWith(`/${end}`) || whole.endsWith(` ${end}`);
}

export function isNamedIn(text: string): (path: string) => boolean {
  const names = fileNamesIn(text);
  return (path) => names.some((name) => isCalled(path, name));
}

export function isTestFile(path: string): boolean {
  return /(?:^|[/_.-])(?:tests?|spec|check|verify)[/_.-]/i.test(path);
}

/** With its closing slash; empty for the workspace itself. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}
