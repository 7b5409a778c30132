import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../../src/store/store.ts";

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "callwright-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function scratchStore(home = join(scratchFolder(), "home")) {
  const store = openStore(home);
  onTestFinished(() => store[Symbol.dispose]());
  return { home, store };
}

export function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

export function filesHolding(folder, text) {
  return filesIn(folder).filter((file) => readFileSync(file).includes(text));
}

/** A home and a workspace, holding files given by paths such as `home/mcp.json` or `workspace/AGENTS.md`. */
export function scratchFolders(files = {}) {
  const root = scratchFolder();
  const write = (path, content) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  mkdirSync(join(root, "workspace"), { recursive: true });
  return { root, write, home: join(root, "home"), workspace: join(root, "workspace") };
}
