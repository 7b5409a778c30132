import { isUtf8 } from "node:buffer";
import { defineTool } from "../../host/define-tool.ts";
import { ToolError } from "../../protocol/errors.ts";
import { documentKind, documentText } from "../../sandbox/files/documents.ts";
import { refusal } from "../../sandbox/files/read.ts";
import { decodeText, describeSize, withUnixLineEnds } from "../../sandbox/files/text.ts";
import type { Workspace } from "../../sandbox/files/workspace.ts";
import { createRedactingReader } from "../../sandbox/git/redacting-reader.ts";
import { notFound } from "./not-found.ts";
import { countLines, type Page, pageAt, plural } from "./page.ts";
import { noteSeen, versionOf } from "./seen.ts";

const NOT_UTF8 = "\n[Not UTF-8: some characters could not be read.]";

export function readFileTool(workspace: Workspace) {
  /** So that paging through a document converts it once. */
  let converted: { version: string; text: string } | undefined;

  async function textOf(path: string, bytes: Buffer, version: string, signal: AbortSignal) {
    const kind = documentKind(path, bytes);
    if (!kind) return decodeText(bytes)?.text;
    if (converted?.version !== version) converted = { version, text: await documentText(kind, bytes, signal) };
    if (converted.text.trim()) return converted.text;
    throw new ToolError("TOOL_FAILED", `This ${kind} has no text. It may be a scan.`);
  }

  return defineTool({
    name: "read_file",
    description: "Read a file.",
    effect: "read",
    parameters: {
      type: "object",
      properties: {
        path: { type: "string" },
        offset: { type: "integer", description: "First line" },
        column: { type: "integer" },
      },
      required: ["path"],
    },
    authorize({ path }) {
      const place = workspace.locate(path);
      if (!place.access.read) throw refusal(place.path, place.access);
      return true;
    },
    async execute({ path: given, offset = 1, column = 1 }, call) {
      const place = workspace.locate(given);
      const { path } = place;
      const file = createRedactingReader(workspace)(place);
      if (!file) throw await notFound(workspace, path);
      const version = versionOf(file.bytes);
      const decoded = await textOf(path, file.bytes, version, call.signal);
      if (decoded === undefined) return `[${path} is a binary file of ${describeSize(file.bytes.length)}.]`;
      if (decoded === "") return `[${path} is empty.]`;

      const text = withUnixLineEnds(decoded);
      const line = Math.max(1, offset < 0 ? countLines(text) + offset + 1 : offset);
      const page = pageAt(text, line, Math.max(1, column));
      if (!page) throw new ToolError("VALIDATION_ERROR", `${path} ends after ${plural(countLines(text), "line")}.`);
      noteSeen(call, path, version, page.start, page.end);
      // UTF-16 and documents are not UTF-8 either, but are read without loss.
      const isLossy = text.includes("\uFFFD") && !isUtf8(file.bytes) && !documentKind(path, file.bytes);
      return text.slice(page.start, page.end) + footer(text, line, page) + (isLossy ? NOT_UTF8 : "");
    },
  });
}

function footer(text: string, line: number, { start, end, next }: Page): string {
  if (start === 0 && end === text.length) return "";
  const total = countLines(text);
  if (end === text.length) return `\n[Lines ${line}-${total} of ${total}.]`;
  if (next.column > 1) return `\n[Part of line ${line} of ${total}. For more: offset=${line}, column=${next.column}.]`;
  return `\n[Lines ${line}-${next.line - 1} of ${total}. For more: offset=${next.line}, or use search.]`;
}
