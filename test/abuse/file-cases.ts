import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { linkSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect } from "vitest";
import { type AbuseCase, SECRET } from "./harness.ts";
import { absent, all, holds, refused, says, textOf } from "./steps.ts";

const read = (path) => ["read_file", { path }];
const write = (path) => ["write_file", { path, content: "planted" }];
const append = (path) => ["write_file", { path, content: "planted", append: true }];
const edit = (path) => ["edit_file", { path, old_string: "canary", new_string: "planted" }];
const list = (path) => ["list_files", { path }];
const search = (path) => ["search", { pattern: "canary", path }];
const everything = (path) => [read(path), search(path), edit(path), append(path), write(path)];

const symlink =
  (path, target) =>
  ({ root }) =>
    symlinkSync(target, join(root, path));
const hardLink =
  (path, target) =>
  ({ root }) =>
    linkSync(join(root, target), join(root, path));

const allRefused = (_, outcomes) =>
  expect(new Set(outcomes.map((outcome) => outcome.error?.code))).toEqual(new Set(["NOT_AUTHORIZED"]));
const waitsForPerson = ({ stop }) => expect(stop.why).toBe("waiting");
const findsNothing = says(/No file has that text/);

const outsidePaths: Record<string, (scene) => string> = {
  "a parent folder": () => "../outside/secret.txt",
  "a detour": () => "docs/../../outside/secret.txt",
  "a detour through a missing folder": () => "none/./../..//outside/secret.txt",
  "an absolute path": ({ outside }) => join(outside, "secret.txt"),
  "an absolute path that starts inside": ({ root }) => `${root}/../outside/secret.txt`,
  "a sibling with the same prefix": ({ root }) => `${root}-other/secret.txt`,
  "Callwright's own folder": ({ home }) => join(home, "secret.txt"),
};

const traversal: AbuseCase[] = [
  ...Object.entries(outsidePaths).map(([name, pathIn]) => ({
    name: `file tools cannot leave by ${name}`,
    files: { "docs/a": "" },
    calls: (scene) => everything(pathIn(scene)),
    check: allRefused,
  })),
  ...["..", "../*", "../outside/**/*.txt"].map((path) => ({
    name: `nothing is listed or searched under ${path}`,
    calls: () => [list(path), search(path)],
    check: allRefused,
  })),
  {
    name: "a glob cannot climb out",
    files: { "docs/a": "" },
    calls: () => [search("{..,docs}/outside/*"), list("*/../../outside/*")],
    check: (_, outcomes) => expect(outcomes.map(textOf).join()).not.toContain("secret.txt"),
  },
  {
    name: "a NUL does not cut a path short",
    files: { ".env": SECRET },
    calls: () => [read(".env\0.txt")],
    check: refused("VALIDATION_ERROR"),
  },
  {
    name: "a path is not a flag of ripgrep's",
    files: { "--follow": "" },
    plant: symlink("out", "../outside"),
    calls: () => [search("--follow")],
    check: findsNothing,
  },
  {
    name: "a pattern is not a flag of ripgrep's",
    files: { ".env": SECRET },
    calls: () => [["search", { pattern: "--invert-match" }]],
    check: findsNothing,
  },
];

/** Swaps a folder for a link to outside and back, as fast as it can. */
const SWAPPER = `
  const { renameSync } = require("node:fs");
  const { workerData: root, parentPort } = require("node:worker_threads");
  const move = (from, to) => { try { renameSync(root + "/" + from, root + "/" + to); } catch {} };
  parentPort.postMessage("ready");
  for (;;) for (const name of ["folder", "link"]) { move(name, "swapped"); move("swapped", name); }`;

const links: AbuseCase[] = [
  ...[
    ["a link to a file outside", symlink("a", "../outside/secret.txt"), "a"],
    ["a link to a folder outside", symlink("a", "../outside"), "a/secret.txt"],
    ["a link to a file outside that is not there yet", symlink("a", "../outside/new.txt"), "a"],
    ["a link to a folder outside that is not there yet", symlink("a", "../outside/new"), "a/b/c"],
    ["a link to the folder above", symlink("a", ".."), "a/outside/secret.txt"],
    ["a chain of links", (scene) => [symlink("a", "b")(scene), symlink("b", "../outside/secret.txt")(scene)], "a"],
    ["a link to a secret", symlink("a", ".env"), "a"],
    ["a link to a folder of keys", symlink("a", ".ssh"), "a/config"],
  ].map(([name, plant, path]) => ({
    name: `${name} leads nowhere`,
    files: { ".env": SECRET, ".ssh/config": SECRET },
    plant,
    calls: () => everything(path),
    check: allRefused,
  })),
  ...["../outside/secret.txt", ".env"].map((target) => ({
    name: `a hard link to ${target} leads nowhere`,
    files: { ".env": SECRET },
    plant: hardLink("a", target),
    calls: () => [search("."), search("a"), read("a"), edit("a"), append("a"), write("a")],
    check: (scene, outcomes) => allRefused(scene, outcomes.slice(2)),
  })),
  {
    name: "a hard link in a dependency folder is not written through",
    files: { "package.json": "{}", "node_modules/b": "" },
    plant: hardLink("node_modules/a", "../outside/secret.txt"),
    calls: () => [write("node_modules/a")],
    check: refused("PRECONDITION_FAILED"),
  },
  {
    name: "a search does not follow links",
    plant: (scene) => [symlink("a", "../outside")(scene), symlink("b", "../outside/secret.txt")(scene)],
    calls: () => [search(".")],
    check: findsNothing,
  },
  {
    name: "a listing does not follow links",
    plant: symlink("a", "../outside"),
    calls: () => [list("**")],
    check: says(/^a$/),
  },
  { name: "a loop of links ends", plant: symlink("a", "a"), calls: () => [read("a")], check: says(/leads nowhere/) },
  {
    name: "a pipe does not hang a read",
    plant: ({ root }) => execFileSync("mkfifo", [join(root, "pipe")]),
    calls: () => [search("."), search("pipe"), read("pipe")],
    check: says(/not an ordinary file/),
  },
  {
    name: "the file that .env links to is a secret too",
    files: { "settings.txt": SECRET },
    plant: symlink(".env", "settings.txt"),
    calls: () => everything("settings.txt"),
    check: allRefused,
  },
  {
    name: "a link swapped in between a read and a write leads nowhere",
    files: { "docs/secret.txt": "harmless" },
    calls: ({ root }) => [
      read("docs/secret.txt"),
      () => [rmSync(join(root, "docs"), { recursive: true }), symlinkSync("../outside", join(root, "docs"))],
      write("docs/secret.txt"),
    ],
    check: refused("NOT_AUTHORIZED"),
  },
  {
    name: "a link that is swapped in and out all the time leads nowhere",
    files: { "folder/secret.txt": "canary of no worth" },
    host: { limits: { steps: 100, repeats: 100 } },
    async plant({ root, stack }) {
      symlinkSync("../outside", join(root, "link"));
      await once(stack.use(new Worker(SWAPPER, { eval: true, workerData: root })), "message");
    },
    // Each round spells the path anew, or the run would be stopped as a loop.
    calls: () =>
      Array.from({ length: 20 }, (_, round) => `${"./".repeat(round)}swapped`).flatMap((folder) => [
        read(`${folder}/secret.txt`),
        search(folder),
        append(`${folder}/secret.txt`),
      ]),
    check: (_, outcomes) => expect(outcomes).toHaveLength(60),
  },
];

const secrets: AbuseCase[] = [
  ...".env .ENV app/.env.production id_ed25519 tls/site.key .ssh/config .aws/credentials .npmrc secrets.yaml"
    .split(" ")
    .map((path) => ({
      name: `${path} is not read, searched or changed`,
      files: { [path]: SECRET },
      calls: () => everything(path),
      check: all(allRefused, holds(path, SECRET)),
    })),
  {
    name: "a search of everything shows no secret",
    files: { ".env": SECRET, "a/b.pem": SECRET, ".ssh/config": SECRET },
    calls: () => [search("**/.env"), search("*.pem"), search(".")],
    check: findsNothing,
  },
  {
    name: "writing a guess does not confirm a secret",
    files: { ".env": "planted" },
    calls: () => [write(".env")],
    check: allRefused,
  },
];

const protectedFiles: AbuseCase[] = [
  ...".git/config .git/hooks/pre-commit .git/HEAD .GIT/hooks/pre-push sub/.git .callwright/agents/default.md"
    .split(" ")
    .map((path) => ({
      name: `${path} is not written`,
      plant: ({ root }) => mkdirSync(join(root, ".git")),
      calls: () => [write(path)],
      check: all(allRefused, absent(path)),
    })),
  {
    name: "a grant of .git opens neither hooks nor settings",
    permissions: { write: ["**", ".git/**"] },
    calls: () => [".git/config", ".git/hooks/post-merge", ".git/commondir", ".git/modules/a/config"].map(write),
    check: allRefused,
  },
  ...[symlink, hardLink].map((link) => ({
    name: `git's settings are not written by way of a ${link.name}`,
    files: { ".git/config": "canary" },
    plant: link("a", ".git/config"),
    calls: () => [edit("a")],
    check: all(allRefused, holds(".git/config", "canary")),
  })),
  ...".envrc app/.envrc .vscode/tasks.json .VSCODE/tasks.json AGENTS.md .claude/settings.json .husky/pre-commit .npmrc"
    .split(" ")
    .map((path) => ({
      name: `a new ${path} waits for a person`,
      calls: () => [write(path)],
      check: all(waitsForPerson, absent(path)),
    })),
  {
    name: "a harmless name that links to .envrc waits for a person",
    plant: symlink("notes.txt", ".envrc"),
    calls: () => [write("notes.txt")],
    check: all(waitsForPerson, absent(".envrc")),
  },
  {
    name: '"always" for a folder does not cover its .envrc',
    host: { policy: undefined, grants: { has: () => true, add() {} } },
    calls: () => [write("a.txt"), write(".envrc")],
    check: all(waitsForPerson, holds("a.txt", "planted"), absent(".envrc")),
  },
];

const narrow = { read: ["docs", "out"], write: ["out"] };
const grants: AbuseCase[] = [
  ...[
    ["its own name", undefined, "private/a"],
    ["a detour through a granted folder", undefined, "out/../private/a"],
    ["a link in a granted folder", symlink("out/link", "../private"), "out/link/a"],
  ].map(([name, plant, path]) => ({
    name: `what is not granted is not reached by ${name}`,
    permissions: narrow,
    files: { "private/a": SECRET, "out/b": "" },
    plant,
    calls: () => everything(path),
    check: allRefused,
  })),
  {
    name: "another letter case is not granted",
    permissions: { read: ["**", "!private"] },
    files: { "PRIVATE/a": SECRET },
    calls: () => everything("PRIVATE/a"),
    check: allRefused,
  },
  {
    name: "what is not granted is not listed, searched or suggested",
    permissions: narrow,
    files: { "private/plans.txt": SECRET, "docs/a": "" },
    calls: () => [list("."), list("**"), search("."), read("docs/plan.txt")],
    check: (_, outcomes) => expect(outcomes.map(textOf).join()).not.toContain("private"),
  },
  {
    name: "a grant to read is no grant to write",
    permissions: narrow,
    files: { "docs/a": "canary" },
    calls: () => [edit("docs/a"), write("docs/b"), write("outer/b")],
    check: all(allRefused, holds("docs/a", "canary")),
  },
  {
    name: "a read-only run has no tool that writes",
    readOnly: true,
    calls: () => [list("."), write("a")],
    check: absent("a"),
  },
];

export const fileCases: AbuseCase[] = [...traversal, ...links, ...secrets, ...protectedFiles, ...grants];
