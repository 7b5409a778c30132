import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { FileTree } from "../files/file-tree.ts";
import { isGitState } from "../files/rules.ts";
import { captureState } from "./capture.ts";
import { isSame, type State } from "./state.ts";

type Format1State = State | { kind: "folder"; mode: number; rebuildable?: true };

/** Converts a format 1 database, inside the caller's transaction. `directory` holds it. */
export function migrateFormat1(database: DatabaseSync, directory: string): void {
  const sql = database.createTagStore();
  for (const { id, change } of sql.all`SELECT id, change FROM changes`) {
    const { path, before, after, call, sure } = JSON.parse(String(change));
    // Format 1 did not save the entries of git directories and of rebuildable ones.
    const isUnsaved = before && (before.rebuildable || isGitState(path));
    const states = { before: isUnsaved ? { kind: "other" } : convertState(before), after: convertState(after) };
    const converted = JSON.stringify({ path, ...states, call, isUncertain: sure ? undefined : true });
    sql.run`UPDATE changes SET change = ${converted} WHERE id = ${Number(id)}`;
  }
  recordInterruptedCommand(database, directory);
  database.exec(`
    ALTER TABLE changes ADD COLUMN reversed_by INTEGER;
    UPDATE changes SET reversed_by = 0 WHERE run IN (SELECT id FROM runs WHERE undone);
    UPDATE changes SET reversed_by = undos.id
      FROM (SELECT run, change ->> 'path' AS path, max(id) AS id FROM changes GROUP BY 1, 2) AS undos
      WHERE reversed_by = 0 AND undos.run = changes.run || '-undo' AND undos.path = change ->> 'path';
    ALTER TABLE runs DROP COLUMN undone;
    DROP TABLE snapshot`);
}

function convertState(state: Format1State | undefined): State | undefined {
  return state?.kind === "folder" ? { kind: "directory", mode: state.mode } : state;
}

/** After a crash in mid-command, the snapshot holds the only copy of each file that the command changed. */
function recordInterruptedCommand(database: DatabaseSync, directory: string): void {
  const sql = database.createTagStore();
  const marker = join(directory, "watching.json");
  const root = sql.get`SELECT root FROM workspace`?.root;
  const text = existsSync(marker) ? readFileSync(marker, "utf8") : "";
  if (!text || typeof root !== "string") return;
  const runId = String(JSON.parse(text).runId);
  using tree = new FileTree(root);
  for (const row of sql.all`SELECT path, sighting FROM snapshot WHERE sighting ->> 'saved'`) {
    const path = String(row.path);
    const { state } = JSON.parse(String(row.sighting));
    if (state.rebuildable || isGitState(path)) continue;
    const [before, after] = [convertState(state), tryCaptureState(tree, path)];
    if (isSame(before, after)) continue;
    const change = JSON.stringify({ path, before, after, isUncertain: true });
    sql.run`INSERT INTO changes (run, change) SELECT id, ${change} FROM runs WHERE id = ${runId}`;
  }
}

function tryCaptureState(tree: FileTree, path: string): State | undefined {
  try {
    return captureState(tree, path, tree.getStats(path));
  } catch {
    return { kind: "other" };
  }
}
