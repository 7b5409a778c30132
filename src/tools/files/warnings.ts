import { messageOf } from "../../protocol/errors.ts";

const JSON_WITH_COMMENTS = /(?:^|\/)(?:[jt]sconfig[^/]*|\.vscode\/[^/]*|\.eslintrc|\.?devcontainer)\.json$/;

/** Something that looks wrong with a file's new text. It may be meant, so the text is written as it is. */
export function warningFor(path: string, before: string | undefined, after: string): string | undefined {
  if (/\.json$/i.test(path) && !JSON_WITH_COMMENTS.test(path)) {
    const fault = jsonFault(after);
    return fault && !(before && jsonFault(before)) ? `Warning: it is not valid JSON. Fix it: ${fault}` : undefined;
  }
  if (looksEscapedTwice(after) && !looksEscapedTwice(before ?? "")) {
    return "Warning: it is one line, with backslash-n as text. If you meant line breaks, write it again with real ones.";
  }
  return undefined;
}

function jsonFault(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/ in JSON at position \d+| is not valid JSON$/, "");
  }
}

function looksEscapedTwice(text: string): boolean {
  return !text.trimEnd().includes("\n") && text.split("\\n", 3).length === 3;
}
