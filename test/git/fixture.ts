import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect } from "vitest";
import { createRules } from "../../src/sandbox/files/rules.ts";
import { GitMask } from "../../src/sandbox/git/git-mask.ts";

export const SECRET = "CANARY";

const GIT_ENVIRONMENT = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@localhost",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@localhost",
  GIT_EDITOR: "true",
  GIT_TEMPLATE_DIR: "",
  GIT_ALLOW_PROTOCOL: "file",
  SECRET,
};
const SHELL_FUNCTIONS = 'commit() { git add -A && git commit -qm "change $1"; }';

/** Runs `script` with bash, and returns its standard output and error. It must succeed unless `mayFail` is set. */
export function runScript(directory, script, { mayFail = false } = {}) {
  const args = [mayFail ? "-c" : "-ec", `exec 2>&1\n${SHELL_FUNCTIONS}\n${script}`];
  const { status, stdout } = spawnSync("bash", args, { cwd: directory, env: GIT_ENVIRONMENT, encoding: "utf8" });
  if (!mayFail) expect(status, stdout).toBe(0);
  return stdout;
}

function listEntries(root) {
  return readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => ({
    path: relative(root, join(entry.parentPath, entry.name)),
    isFile: entry.isFile(),
  }));
}

function hashFiles(root) {
  const files = listEntries(root).filter(({ isFile }) => isFile);
  return new Map(files.map(({ path }) => [path, hash("sha1", readFileSync(join(root, path)))]));
}

/** A workspace that `setupScript` fills, and a stand-in for the sandbox that applies a `GitMask` to a copy of it. */
export function createFixture(setupScript, read = ["**", "!customers"]) {
  const temporary = mkdtempDisposableSync(join(realpathSync(tmpdir()), "callwright-"));
  const [root, realRoot, cacheDirectory] = ["workspace", "real", "cache"].map((name) => join(temporary.path, name));
  mkdirSync(root);
  runScript(root, setupScript);
  const access = createRules({ permissions: { read, write: ["**", ".git"] } });
  const createMask = () => new GitMask({ root, access, cacheDirectory });
  const fixture = {
    root,
    cacheDirectory,
    mask: createMask(),
    createMask,
    updateMask,
    runMasked,
    [Symbol.dispose]: temporary.remove,
  };

  function listHiddenFiles() {
    return listEntries(root).flatMap(({ path, isFile }) => (isFile && !access(path).read ? path : []));
  }

  async function updateMask() {
    const hashesBefore = hashFiles(root);
    const gitDirectories = listEntries(root).flatMap(({ path, isFile }) =>
      !isFile && path.endsWith(".git") ? path : [],
    );
    const isOutermost = (path) => access(dirname(path), true).read;
    const hiddenDirectories = listEntries(root).flatMap(({ path, isFile }) =>
      !isFile && !access(path, true).read && isOutermost(path) ? path : [],
    );
    const substitutes = await fixture.mask.update(
      gitDirectories,
      listHiddenFiles().filter(isOutermost),
      hiddenDirectories,
    );
    expect(hashFiles(root)).toEqual(hashesBefore);
    return substitutes;
  }

  /** Runs `script` on the masked copy, then applies its changes. Returns its output and the rejected paths. */
  async function runMasked(script, options) {
    const substitutes = await updateMask();
    const hiddenFiles = listHiddenFiles();
    // The copy takes the workspace's path, because linked work trees refer to it.
    renameSync(root, realRoot);
    cpSync(realRoot, root, { recursive: true, verbatimSymlinks: true });
    for (const path of hiddenFiles) {
      if (access(dirname(path), true).read) writeFileSync(join(root, path), "");
      else rmSync(join(root, path));
    }
    for (const [path, file] of substitutes) {
      const target = join(root, path);
      const isDirectory = existsSync(target) && statSync(target).isDirectory();
      rmSync(target, { recursive: true, force: true });
      mkdirSync(isDirectory ? target : dirname(target), { recursive: true });
      if (!isDirectory) writeFileSync(target, file ? readFileSync(file) : "");
    }
    const hashesBefore = hashFiles(root);
    const output = runScript(root, script, options);
    const hashesAfter = hashFiles(root);
    const changes = [...new Set([...hashesBefore.keys(), ...hashesAfter.keys()])]
      .filter((path) => hashesBefore.get(path) !== hashesAfter.get(path))
      .map((path) => ({ path, bytes: hashesAfter.has(path) ? readFileSync(join(root, path)) : undefined }));
    rmSync(root, { recursive: true });
    renameSync(realRoot, root);

    const rejectedPaths = [];
    for (const { path, bytes } of changes) {
      const storedBytes = bytes && substitutes.has(path) ? fixture.mask.unmask(path, bytes) : bytes;
      if (fixture.mask.isReadOnly(path) || !access(path).read || (bytes && !storedBytes)) rejectedPaths.push(path);
      else if (!storedBytes) rmSync(join(root, path), { force: true });
      else {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), storedBytes);
      }
    }
    return { output, rejectedPaths };
  }

  return fixture;
}
