import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { CallwrightError, messageOf } from "../../protocol/errors.ts";
import { whyRefused } from "../../sandbox/files/paths.ts";
import { realPath } from "../../sandbox/files/workspace.ts";
import { action, folder } from "../action.ts";
import type { Services } from "../services.ts";

const RECENT_FOLDERS = 5;

export function folderActions({ home, projects, store }: Services) {
  return {
    /** The folders of the latest runs, and one that is safe to begin in. */
    "folders.suggest": action({}, () => {
      const used = new Set(store.runs.list({ limit: 100 }).flatMap(({ workspace }) => workspace ?? []));
      const recent = [...used].filter((path) => existsSync(path)).slice(0, RECENT_FOLDERS);
      return { recent, playground: join(projects, "playground") };
    }),

    /** A path for a new project, where nothing is yet. */
    "folders.fresh": action({ name: z.string().regex(/^[\w-]+$/) }, ({ name }) => {
      for (let count = 1; ; count++) {
        const path = join(projects, count === 1 ? name : `${name}-${count}`);
        if (!existsSync(path)) return path;
      }
    }),

    "folders.browse": action({ path: folder }, async ({ path }) => {
      const exists = existsSync(path);
      return {
        path,
        exists,
        parent: dirname(path) === path ? undefined : dirname(path),
        folders: exists ? await foldersIn(path) : [],
        refused: whyRefused(realPath(path), { userHome: realPath(homedir()), home: realPath(home) }),
      };
    }),
  };
}

async function foldersIn(parent: string): Promise<{ name: string; path: string }[]> {
  const entries = await readdir(parent, { withFileTypes: true }).catch((error: unknown) => {
    throw new CallwrightError("USAGE", `Cannot list ${parent}: ${messageOf(error)}`);
  });
  return entries
    .filter((entry) => !entry.name.startsWith(".") && (entry.isDirectory() || entry.isSymbolicLink()))
    .map(({ name }) => ({ name, path: join(parent, name) }))
    .filter(({ path }) => existsSync(path) && statSync(path).isDirectory())
    .sort((a, b) => a.name.localeCompare(b.name));
}
