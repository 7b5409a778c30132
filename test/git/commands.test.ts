import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openScene } from "../support/sandbox.ts";
import { runScript, SECRET } from "./fixture.ts";

const REPOSITORY = `git init -q; mkdir customers; echo KEY=$SECRET-1 > .env; echo $SECRET-2 > customers/a.csv
  echo one > app.js; commit; git gc -q; echo $SECRET-3 >> customers/a.csv; echo two >> app.js; commit
  git remote add origin https://ann:$SECRET@example.com/a.git
  echo KEY=$SECRET-4 >> .env; echo $SECRET > untracked.pem; echo three >> app.js`;

function openRepository(setupScript, write = ["**"]) {
  const permissions = { read: ["**", "!customers"], write };
  return openScene({ permissions, plant: ({ root }) => runScript(root, setupScript) });
}

test("git reads the other files, and neither hidden files nor credentials", async () => {
  await using scene = await openRepository(REPOSITORY);
  expect(await scene.run("git status --short")).toMatch(/^ ?M app.js$/);
  for (const [command, expected] of [
    ["git diff", /^diff.*\+three$/s],
    ["git log -p", /\+two/],
    ["git remote -v", /redacted@example.com/],
    ["git archive HEAD | tar xO", /content hidden/],
    ["git clone -q . /tmp/copy && git -C /tmp/copy grep -h '' HEAD && rm -rf /tmp/copy", /content hidden/],
    ["git cat-file --batch-all-objects --batch | grep -a -e CANARY -e two", /^two$/],
  ]) {
    const output = await scene.run(command);
    expect(output).toMatch(expected);
    expect(output).not.toContain(SECRET);
  }
});

test("a commit includes no hidden file, and leaves the real repository intact", async () => {
  await using scene = await openRepository(REPOSITORY, ["**", ".git"]);
  const config = readFileSync(join(scene.root, ".git/config"), "utf8");
  expect(await scene.run("git add -A")).not.toMatch(/^[A-Z_]+:/);
  expect(await scene.run("git commit -qm third && git gc -q && git show --name-status --format=")).toMatch(
    /^M\tapp.js$/,
  );
  expect(runScript(scene.root, "git fsck --no-dangling; git log -1 --format=%s; git status --short")).toBe(
    "third\n M .env\n?? untracked.pem\n",
  );
  expect(readFileSync(join(scene.root, ".git/config"), "utf8")).toBe(config);
});

test("a commit that comes with a new pack is rejected as a whole", async () => {
  await using scene = await openRepository(REPOSITORY, ["**", ".git"]);
  await scene.run("git commit -qam third && git repack -qa && git prune-packed");
  expect(runScript(scene.root, "git fsck --no-dangling; git rev-list --count HEAD; git show HEAD:.env")).toBe(
    `2\nKEY=${SECRET}-1\n`,
  );
});

test("a secret that the user commits between two commands is hidden", async () => {
  await using scene = await openRepository("git init -q; echo one > app.js; commit");
  await scene.run("git status");
  runScript(scene.root, "echo $SECRET > .env; commit; rm .env; commit");
  const output = await scene.run("git log -p");
  expect(output).toContain("content hidden");
  expect(output).not.toContain(SECRET);
});

test("a new repository's first commit leaves hidden files out", async () => {
  await using scene = await openRepository("mkdir api; echo $SECRET | tee .env > api/a.pem; echo one > app.js");
  expect(await scene.run("git init -q && git add -A && git commit -qm first && git ls-files")).toMatch(/^app.js$/);
});

test.for(["mv project moved", "cp -r project moved && rm -rf project", "mv project/.git moved"])(
  "%s does not replace a repository with its masked copy",
  async (command) => {
    await using scene = await openRepository(
      "git init -q project; cd project; echo $SECRET > .env; commit; rm .env; echo a > a; commit; git gc -q",
      ["**", "**/.git"],
    );
    await scene.run(command);
    expect(runScript(scene.root, "git --git-dir=project/.git log -p", { mayFail: true })).toContain(SECRET);
  },
);

test("commands read neither a moved file's blob nor the copies of a hidden directory or link target", async () => {
  await using scene = await openRepository(`git init -q; mkdir data; echo $SECRET > data/c.csv; commit
    mv data customers; cp -r customers customers.bak
    echo $SECRET-2 > prod.conf; cp prod.conf prod.conf~; ln -s prod.conf .env; echo public > prod2.conf`);
  const output = await scene.run("git diff; grep -Rs -e CANARY -e public .; true");
  expect(output).toMatch(/content hidden.*prod2.conf:public/s);
  expect(output).not.toContain(SECRET);
});
