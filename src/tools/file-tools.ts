import type { Tool } from "../protocol/tool.ts";
import type { Workspace } from "../sandbox/files/workspace.ts";
import type { Undo } from "../sandbox/undo/undo.ts";
import { editFileTool } from "./files/edit-file.ts";
import { listFilesTool } from "./files/list-files.ts";
import { readFileTool } from "./files/read-file.ts";
import { searchTool } from "./files/search/search-tool.ts";
import { writeFileTool } from "./files/write-file.ts";

/** A read-only workspace is not offered the tools that could only fail. */
export function fileTools(workspace: Workspace, undo: Undo): Tool[] {
  const writing = workspace.readOnly ? [] : [writeFileTool(workspace, undo), editFileTool(workspace, undo)];
  return [readFileTool(workspace), ...writing, listFilesTool(workspace), searchTool(workspace)];
}
