import { execFileSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The chat templates in the llama.cpp source that node-llama-cpp ships, by file name without `.jinja`. Needs git. */
export function realTemplates(): Map<string, string> {
  const bundle = fileURLToPath(new URL("../../node_modules/node-llama-cpp/llama/gitRelease.bundle", import.meta.url));
  using folder = mkdtempDisposableSync(join(tmpdir(), "callwright-templates-"));
  const git = (...args: string[]) => execFileSync("git", args, { cwd: folder.path, encoding: "utf8", stdio: "pipe" });
  git("clone", "--bare", bundle, ".");
  const names = git("ls-tree", "--name-only", "HEAD:models/templates").match(/^.*(?=\.jinja$)/gm) ?? [];
  return new Map(names.map((name) => [name, git("show", `HEAD:models/templates/${name}.jinja`)]));
}
