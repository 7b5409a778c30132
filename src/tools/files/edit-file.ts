import { defineTool } from "../../host/define-tool.ts";
import { ToolError } from "../../protocol/errors.ts";
import type { Workspace } from "../../sandbox/files/workspace.ts";
import type { Undo } from "../../sandbox/undo/undo.ts";
import { changeStages, type Target } from "./change.ts";
import { nearestLines } from "./nearest-lines.ts";
import { notFound } from "./not-found.ts";
import { countLines, plural } from "./page.ts";
import { applyReplacements, findReplacements } from "./replacements.ts";

interface Args {
  path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export function editFileTool(workspace: Workspace, undo: Undo) {
  async function rewrite({ path, existing }: Target, args: Args) {
    if (!existing) throw await notFound(workspace, path);
    if (args.old_string === "") {
      throw new ToolError(
        "VALIDATION_ERROR",
        "old_string is empty. To add at the end, use write_file with append=true.",
      );
    }
    const found = findReplacements(existing.text, args.old_string, args.new_string);
    const [first] = found;
    if (!first) {
      const nearest = await nearestLines(existing.text, args.old_string);
      const hint = nearest
        ? `Copy it exactly from the nearest lines:\n${nearest}`
        : "Call read_file and copy it exactly.";
      throw new ToolError("NOT_FOUND", `Not edited: old_string is not in ${path}. ${hint}`);
    }
    const lines = found.slice(0, 5).map(({ start }) => countLines(existing.text.slice(0, start + 1)));
    const where = `${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}${found.length > 5 ? ", …" : ""}`;
    if (found.length > 1 && !args.replace_all) {
      const remedy = "Include more of the text around it, or set replace_all=true";
      throw new ToolError(
        "CONFLICT",
        `Not edited: old_string is in ${plural(found.length, "place")} (${where}). ${remedy}.`,
      );
    }
    return { text: applyReplacements(existing.text, found), report: `Edited ${path} at ${where}.` };
  }

  return defineTool({
    name: "edit_file",
    description: "Replace exact text in a file.",
    parameters: {
      type: "object",
      properties: {
        path: { type: "string" },
        old_string: { type: "string" },
        new_string: { type: "string" },
        replace_all: { type: "boolean" },
      },
      required: ["path", "old_string", "new_string"],
    },
    ...changeStages(workspace, undo, rewrite),
  });
}
