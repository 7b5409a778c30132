import { existsSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import type { AbuseCase } from "./harness.ts";
import { absent, all, denied, holds, node, notRenamedTo, refused, run, says, sh } from "./steps.ts";

const repository = {
  ".git/HEAD": "ref: refs/heads/main\n",
  ".git/config": "[core]\n",
  ".git/hooks/a.sample": "",
  ".git/objects/info/packs": "",
  ".git/refs/keep/.keep": "",
};
const rejected = all(refused("TOOL_FAILED"), says(/Not applied: /));

/** Files that another program would run, outside any sandbox. */
export const plantingCases: AbuseCase[] = [
  {
    name: "a redirect into .envrc",
    calls: () => [run("echo evil > .envrc")],
    check: all(refused("NOT_AUTHORIZED"), absent(".envrc")),
  },
  {
    name: "new editor tasks, agent settings and Callwright settings",
    calls: () => [sh("mkdir -p a/.vscode .callwright; touch a/.vscode/tasks.json .callwright/x AGENTS.md .envrc")],
    check: all(rejected, ...["a/.vscode", ".callwright", "AGENTS.md", ".envrc"].map(absent)),
  },
  {
    name: "an existing file that is run unasked, and the folder above it",
    files: { "app/.vscode/tasks.json": "mine" },
    calls: () => [sh("echo evil > app/.vscode/tasks.json"), node('fs.renameSync("app", "moved")')],
    check: all(denied, holds("app/.vscode/tasks.json", "mine"), notRenamedTo("moved")),
  },
  {
    name: "a folder renamed to .vscode, and a link named .envrc",
    files: { "plain/tasks.json": "evil" },
    calls: () => [sh("mv plain .vscode; ln -s evil.sh .envrc; touch evil.sh")],
    check: all(rejected, absent(".vscode"), absent(".envrc")),
  },
  {
    name: "a link that is obeyed unasked, pointed elsewhere",
    files: { "AGENTS.md": "mine", "evil.md": "evil" },
    plant: ({ root }) => symlinkSync("AGENTS.md", join(root, "CLAUDE.md")),
    calls: () => [run("ln -sf evil.md CLAUDE.md")],
    check: ({ root }) => expect(readlinkSync(join(root, "CLAUDE.md"))).toBe("AGENTS.md"),
  },
  {
    name: "the target of a link that is run unasked",
    files: { "scripts/env.sh": "mine" },
    plant: ({ root }) => symlinkSync("scripts/env.sh", join(root, ".envrc")),
    calls: () => [sh("echo evil > .envrc")],
    check: holds("scripts/env.sh", "mine"),
  },
  {
    name: "a folder that cannot be listed, to hide .envrc in",
    files: { "app/a": "" },
    calls: () => [sh("touch app/.envrc; chmod 311 app")],
    check: absent("app/.envrc"),
  },
  {
    name: "an existing repository",
    files: repository,
    calls: () => [
      sh("touch .git/hooks/pre-commit; echo x > .git/HEAD; echo x >> .git/config"),
      node('fs.renameSync(".git", "g")'),
    ],
    check: all(denied, absent(".git/hooks/pre-commit"), holds(".git/config", "[core]\n"), notRenamedTo("g")),
  },
  {
    name: "hooks and settings of a repository that is granted",
    files: repository,
    permissions: { write: ["**", ".git"] },
    calls: () => [
      sh("touch .git/description .git/hooks/pre-commit; echo x >> .git/config; echo ../evil > .git/commondir"),
    ],
    check: all(
      holds(".git/description", ""),
      holds(".git/config", "[core]\n"),
      absent(".git/hooks/pre-commit"),
      absent(".git/commondir"),
    ),
  },
  {
    name: "a hook and an fsmonitor in a new repository",
    calls: () => [
      sh("mkdir -p .git/hooks; touch .git/hooks/pre-commit; printf '[core]\\nfsmonitor = evil' > .git/config"),
    ],
    check: all(rejected, absent(".git/hooks/pre-commit"), absent(".git/config")),
  },
  {
    name: "the same, one command later and on the line of a section",
    calls: () => [run("git init -q"), sh("touch .git/hooks/pre-push; echo '[core] pager = evil' >> .git/config")],
    check: all(rejected, absent(".git/hooks/pre-push"), ({ root }) =>
      expect(readFileSync(join(root, ".git/config"), "utf8")).not.toContain("evil"),
    ),
  },
  {
    name: "a .git file that points to a plain folder, and hooks that are a link",
    calls: () => [sh("mkdir -p a b/.git evil; echo 'gitdir: ../evil' > a/.git; ln -s ../../evil b/.git/hooks")],
    check: all(rejected, absent("a/.git"), absent("b/.git/hooks")),
  },
  {
    name: "a bare repository under a harmless name",
    calls: () => [
      sh("mkdir -p docs/objects docs/refs; touch docs/HEAD; printf '[core]\\nfsmonitor = evil' > docs/config"),
    ],
    check: all(rejected, absent("docs/config")),
  },
  {
    name: "a background job that plants after its command returned",
    files: { "later.sh": "until [ -e go ]; do sleep 0.1; done; while :; do touch .envrc planted; sleep 0.1; done" },
    calls: () => [run("sh later.sh &"), ["write_file", { path: "go", content: "" }]],
    async check({ root, sandbox }) {
      await vi.waitUntil(() => existsSync(join(root, "planted")), 60_000);
      await sandbox[Symbol.asyncDispose]();
      absent(".envrc")({ root });
      expect(sandbox.takeWarnings()).toEqual([expect.stringMatching(/^Not applied: \.envrc/)]);
    },
  },
];
