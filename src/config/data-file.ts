import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import * as z from "zod";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { list, quote, suggestion } from "../schema/validate-messages.ts";
import type { UserFile } from "./user-file.ts";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

const STRING_OR_COMMENT = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** Reads YAML or JSON that must fit a schema. An error names the file, the line and the key. */
export function parseDataFile<Value>(file: UserFile, schema: z.ZodType<Value>): Value {
  const text = yamlOf(file);
  const lineCounter = new LineCounter();
  const fault = (offset: number, message: string) =>
    new CallwrightError("INVALID_SETTINGS", `${file.path}:${lineCounter.linePos(offset).line}: ${message}`);

  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, stringKeys: true });
  // Warnings count: an unquoted `!secrets/**` is an unknown tag, and would silently stop excluding anything.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = text.split("\n")[lineCounter.linePos(error.pos[0]).line - 1] ?? "";
    throw fault(error.pos[0], pastedFault(line) ?? syntaxMessage(error));
  }
  visit(document, {
    Scalar(_, { tag, range }) {
      if (tag === "!") throw fault(range?.[0] ?? 0, "A value that begins with ! must be in quotes.");
    },
  });

  let data: unknown;
  try {
    data = document.toJS();
  } catch (error) {
    const alias = /^Unresolved alias.*: (.*)$/.exec(messageOf(error))?.[1];
    if (alias) throw fault(text.indexOf(`*${alias}`), formatAliasError(alias));
    throw fault(0, messageOf(error));
  }

  const result = schema.safeParse(data, { error: issueMessage });
  if (result.success) return result.data;
  // A misspelt key explains a missing one, so it is told first.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const keys = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
  throw fault(
    offsetOf(document, keys),
    `${keys.length ? z.core.toDotPath(keys.map(abbreviateKey)) : "The file"} ${issue.message}`,
  );
}

/** Blanks JSON's comments, which to YAML are text: a server that is commented out would start. Offsets stay. */
export function yamlOf({ path, text }: UserFile): string {
  if (!/\.json$/i.test(path) || !/^\s*[{[/]/.test(text)) return text;
  return text.replace(STRING_OR_COMMENT, (found) => (found.startsWith("/") ? found.replace(/./g, " ") : found));
}

/** Repeats only what looks like a glob, since a password may also begin with `*`. */
function formatAliasError(alias: string): string {
  return /^(?:\.\w+|\*(?:\/.*)?)$/.test(alias)
    ? `Put quotes around *${alias}`
    : "A value that begins with * must be in quotes.";
}

/** A missing colon turns a line such as `Authorization=Bearer abc` into a key. Only its first word is shown. */
function abbreviateKey(key: PropertyKey): PropertyKey {
  return typeof key === "string" ? key.replace(/[\s:=].+/s, "…") : key;
}

/** What comes along when settings are copied from a web page or a chat. */
function pastedFault(line: string): string | undefined {
  if (line.startsWith("```")) return "Remove the lines that begin with ```.";
  return /(?:^|[:-])\u00a0/.test(line) ? "This line has a no-break space. Type an ordinary one." : undefined;
}

function syntaxMessage({ code, message }: YAMLError): string {
  if (code === "MULTIPLE_DOCS") return "A second document starts here. Remove the `---`.";
  if (code === "MULTILINE_IMPLICIT_KEY") return "This line is neither `key: value` nor a comment, which begins with #.";
  const needsQuotes = ["TAG_RESOLVE_FAILED", "BAD_ALIAS", "BLOCK_AS_IMPLICIT_KEY", "BAD_SCALAR_START"].includes(code);
  // What follows a colon is quoted from the file, and may be a secret.
  return `${message.replace(/: .*/s, "")}.${needsQuotes ? " If this is text, put it in quotes." : ""}`;
}

/** Completes a sentence that begins with the key. It never repeats a free-form value, which may be a secret. */
function issueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return `is not a known key.${suggestion(issue.keys[0], known) || ` The keys here are ${list(known)}.`}`;
    }
    case "invalid_type": {
      if (issue.input === undefined) return "is missing.";
      const kind = KINDS[issue.expected] ?? issue.expected;
      if (issue.input === null) return `is empty. It must be ${kind}.`;
      return `must be ${kind}.${issue.expected === "string" ? " Put it in quotes." : ""}`;
    }
    case "invalid_value":
      return `must be one of ${list(issue.values)}, not ${quote(issue.input)}.${suggestion(issue.input, issue.values)}`;
    case "too_small":
      if (issue.origin !== "number") return "must not be empty.";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`;
    case "too_big":
      return `must be at most ${issue.maximum}.`;
    case "invalid_format":
      return `is not a valid ${issue.format}.`;
    default:
      return "is not valid.";
  }
}

/** Where the last key is written or, when it is missing, the nearest one above it. */
function offsetOf(document: Document, keys: PropertyKey[]): number {
  if (!keys.length) return 0;
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1))?.key
    : document.getIn(keys, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, keys.slice(0, -1));
}
