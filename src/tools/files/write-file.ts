import { defineTool } from "../../host/define-tool.ts";
import { ToolError } from "../../protocol/errors.ts";
import type { CallContext } from "../../protocol/tool.ts";
import type { Workspace } from "../../sandbox/files/workspace.ts";
import type { Undo } from "../../sandbox/undo/undo.ts";
import { changeStages, type Rewrite, type Target } from "./change.ts";
import { convertLineEnds, getPrevailingLineEnd, preserveLineEnds } from "./line-ends.ts";
import { countLines, plural } from "./page.ts";
import { hasChangedSinceSeen, lengthSeen } from "./seen.ts";

interface Args {
  path: string;
  content: string;
  append?: boolean;
}

export function writeFileTool(workspace: Workspace, undo: Undo) {
  return defineTool({
    name: "write_file",
    description: "Create or overwrite a file, or append to it.",
    parameters: {
      type: "object",
      properties: { path: { type: "string" }, content: { type: "string" }, append: { type: "boolean" } },
      required: ["path", "content"],
    },
    ...changeStages(workspace, undo, rewrite),
  });
}

function rewrite({ path, existing }: Target, { content, append }: Args, call: CallContext): Rewrite {
  const lines = plural(countLines(content), "line");
  if (!existing) {
    if (/\.(?:pdf|docx|xlsx|pptx)$/i.test(path)) {
      throw new ToolError("VALIDATION_ERROR", `Text cannot be saved as ${path}. Write a .md, .txt or .csv file.`);
    }
    return { text: content, report: `Created ${path} (${lines}).` };
  }

  // Models leave the last line end out, and some runtimes trim it.
  const ended = existing.text.endsWith("\n") && /[^\n]/.test(content.slice(-1)) ? `${content}\n` : content;
  const lineEnd = getPrevailingLineEnd(existing.text);
  if (append) {
    const isMidLine = /[^\n]/.test(existing.text.slice(-1)) && /^[^\r\n]/.test(content);
    const text = existing.text + convertLineEnds(isMidLine ? `\n${content}` : ended, lineEnd);
    return { text, report: `Added ${lines} to the end of ${path}.` };
  }

  const text = preserveLineEnds(existing.text, ended, lineEnd);
  if (existing.isSeenWhole || text === existing.text) return { text, report: `Replaced all of ${path} (${lines}).` };
  if (hasChangedSinceSeen(call, path, existing.version)) {
    throw new ToolError("CONFLICT", `Not written: ${path} has changed since you read it. Call read_file on it again.`);
  }
  const remedy = lengthSeen(call, path, existing.version, 1)
    ? "you have read only part of it. Use edit_file, or read the rest first"
    : "you have not read it. Call read_file on it first";
  throw new ToolError("PRECONDITION_FAILED", `Not written: ${path} exists, and ${remedy}.`);
}
