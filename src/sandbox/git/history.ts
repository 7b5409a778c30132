import { hash } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { decodePath, type HostGit, type ObjectInfo, splitIntoChunks } from "./host-git.ts";
import type { ObjectStore } from "./object-store.ts";
import type { Repository } from "./repository.ts";

const OBJECTS_PER_BATCH = 100_000;
const COMMITS_PER_BATCH = 1000;
/** One change in `git diff-tree --raw -z`. A rename has a second path. */
const RAW_CHANGE = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]*)|\w)\0([^\0]*)\0/g;
const BLOB_MODE = /^1[02]/;

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  -- The packs and objects that have been scanned. An orphan is a blob that has no known path.
  CREATE TABLE IF NOT EXISTS objects (repository, id, is_orphan, PRIMARY KEY (repository, id)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS orphans ON objects (repository) WHERE is_orphan;
  CREATE TABLE IF NOT EXISTS paths (repository, path, UNIQUE (repository, path));
  CREATE TABLE IF NOT EXISTS versions (repository, path, id, PRIMARY KEY (repository, path, id)) WITHOUT ROWID;
  -- The blob that each blob replaced, in an edit or a rename.
  CREATE TABLE IF NOT EXISTS predecessors (id, predecessor, PRIMARY KEY (id, predecessor)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS renames (repository, path, new_path, PRIMARY KEY (repository, path, new_path)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS blob_sizes (size INTEGER PRIMARY KEY);
  -- The blobs for which commands have been given a placeholder.
  CREATE TABLE IF NOT EXISTS masked (id PRIMARY KEY) WITHOUT ROWID;`;

/** A cache of the paths at which each blob of a workspace's repositories has been stored. It holds no contents. */
export class History implements Disposable {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(cacheDirectory: string) {
    this.#database = new DatabaseSync(join(cacheDirectory, "git-history-2.db"), { timeout: 30_000 });
    this.#database.exec(SCHEMA);
  }

  /** Records the objects in `objects` that are new, reachable or not. A failed scan keeps its progress. */
  async scanObjects(repository: Repository, objects: ObjectStore, git: HostGit): Promise<void> {
    const key = repository.gitDirectory;
    const isNew = (id: string) => !this.#prepare("SELECT 1 FROM objects WHERE repository = ? AND id = ?").get(key, id);
    const insertObject = (id: string, isOrphan = false) =>
      this.#run("INSERT OR IGNORE INTO objects VALUES (?, ?, ?)", key, id, Number(isOrphan));
    const newPacks = [...objects.packs].filter(([name]) => isNew(name));
    const newIds = [...objects.looseIds, ...newPacks.flatMap(([, index]) => index.listIds())].filter(isNew);
    if (newIds.length === 0 && newPacks.length === 0) return;

    const batches: ObjectInfo[][] = [];
    for (const ids of splitIntoChunks(newIds, OBJECTS_PER_BATCH)) batches.push(await git.describeObjects(ids));
    const newObjects = batches.flat();
    const missing = newObjects.find(({ type }) => type === "missing");
    if (missing) throw new Error(`Cannot read object ${missing.id} of ${key}.`);
    const blobSizes = new Set(newObjects.flatMap(({ type, size }) => (type === "blob" ? size : [])));
    this.#transact(() => {
      for (const size of blobSizes) this.#run("INSERT OR IGNORE INTO blob_sizes VALUES (?)", size);
    });
    const commitIds = newObjects.filter(({ type }) => type === "commit").map(({ id }) => id);
    for (const ids of splitIntoChunks(commitIds, COMMITS_PER_BATCH)) {
      const output = await diffCommits(ids, repository, objects, git);
      this.#transact(() => {
        this.#insertChanges(key, output);
        for (const id of ids) insertObject(id);
      });
    }
    this.#transact(() => {
      for (const { id, type } of newObjects) insertObject(id, type === "blob");
      for (const [name] of newPacks) insertObject(name);
    });
  }

  addVersions(repository: string, versions: { path: string; id: string }[]): void {
    if (versions.length === 0) return;
    this.#transact(() => {
      for (const { path, id } of versions) this.#insertVersion(repository, path, id);
    });
  }

  /** Returns the paths that were first recorded after the row `afterRowId`. */
  listPaths(repository: string, afterRowId: number): { rowId: number; path: string }[] {
    const sql = "SELECT rowid, path FROM paths WHERE rowid > ? AND +repository = ? ORDER BY rowid";
    const rows = this.#prepare(sql).all(afterRowId, repository);
    return rows.map(({ rowid, path }) => ({ rowId: Number(rowid), path: String(path) }));
  }

  listVersions(repository: string, path: string): string[] {
    return this.#listIds("SELECT id FROM versions WHERE repository = ? AND path = ?", repository, path);
  }

  /** Returns the other paths to which commits have renamed any of `paths`, directly or in several steps. */
  listRenameTargets(repository: string, paths: string[]): string[] {
    const statement = this.#prepare("SELECT new_path FROM renames WHERE repository = ? AND path = ?");
    const reached = new Set(paths);
    for (const path of reached) for (const row of statement.all(repository, path)) reached.add(String(row.new_path));
    return [...reached.difference(new Set(paths))];
  }

  listPredecessors(id: string): string[] {
    return this.#listIds("SELECT predecessor AS id FROM predecessors WHERE predecessors.id = ?", id);
  }

  listOrphans(repository: string): string[] {
    return this.#listIds("SELECT id FROM objects INDEXED BY orphans WHERE repository = ? AND is_orphan", repository);
  }

  hasBlobSize(size: number): boolean {
    return this.#prepare("SELECT 1 FROM blob_sizes WHERE size = ?").get(size) !== undefined;
  }

  wasMasked(id: string): boolean {
    return this.#listIds("SELECT id FROM masked WHERE id = ?", id).length > 0;
  }

  addMasked(ids: Iterable<string>): void {
    this.#transact(() => {
      for (const id of ids) this.#run("INSERT OR IGNORE INTO masked VALUES (?)", id);
    });
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }

  #insertChanges(repository: string, output: string): void {
    for (const change of output.matchAll(RAW_CHANGE)) {
      const [, oldMode = "", newMode = "", oldId = "", newId = "", oldPath, newPath = ""] = change;
      const [hadBlob, hasBlob] = [BLOB_MODE.test(oldMode), BLOB_MODE.test(newMode)];
      if (hadBlob) this.#insertVersion(repository, decodePath(oldPath ?? newPath), oldId);
      if (hasBlob) this.#insertVersion(repository, decodePath(newPath), newId);
      if (oldPath)
        this.#run(
          "INSERT OR IGNORE INTO renames VALUES (?, ?, ?)",
          repository,
          decodePath(oldPath),
          decodePath(newPath),
        );
      if (hadBlob && hasBlob) this.#run("INSERT OR IGNORE INTO predecessors VALUES (?, ?)", newId, oldId);
    }
  }

  #insertVersion(repository: string, path: string, id: string): void {
    if (this.#run("INSERT OR IGNORE INTO versions VALUES (?, ?, ?)", repository, path, id) === 0) return;
    this.#run("INSERT OR IGNORE INTO paths VALUES (?, ?)", repository, path);
    this.#run("INSERT OR REPLACE INTO objects VALUES (?, ?, 0)", repository, id);
  }

  #prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#database.prepare(sql));
  }

  /** Returns the number of changed rows. */
  #run(sql: string, ...parameters: SQLInputValue[]): number {
    return Number(this.#prepare(sql).run(...parameters).changes);
  }

  #listIds(sql: string, ...parameters: SQLInputValue[]): string[] {
    return this.#prepare(sql)
      .all(...parameters)
      .map(({ id }) => String(id));
  }

  #transact(write: () => void): void {
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      write();
      this.#database.exec("COMMIT");
    } finally {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
    }
  }
}

/** Compares each commit with its first parent or, if the repository lacks that, with the empty tree. */
async function diffCommits(ids: string[], repository: Repository, objects: ObjectStore, git: HostGit): Promise<string> {
  const emptyTreeId = hash(repository.objectFormat, "tree 0\0");
  const trees = await git.describeObjects(ids.flatMap((id) => [`${id}^^{tree}`, `${id}^{tree}`]));
  const treeIds = trees.map(({ id, type }) => (type === "tree" ? id : emptyTreeId));
  const treePairs = splitIntoChunks(treeIds, 2).map((pair) => pair.join(" "));
  // Finding inexact renames reads blobs, which a partial clone may not have.
  const renameOption = objects.isPartialClone ? "-M100%" : "-M";
  return git.run(["diff-tree", "--stdin", "-r", "--raw", "-z", renameOption], treePairs);
}
