import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createFixture, runScript, SECRET } from "./fixture.ts";

/** Two commits, a stash and uncommitted changes. `.env.example` is similar to `.env`, so a pack has a delta. */
const HISTORY = `
  mkdir customers
  { seq 300; echo KEY=$SECRET-1; } > .env; { seq 300; echo KEY=; } > .env.example
  echo $SECRET-2 > 'customers/Zoë list.csv'; echo one > app.js; commit first
  echo KEY=$SECRET-3 >> .env; echo $SECRET-4 > customers/b.csv; echo two >> app.js; commit second
  echo $SECRET-5 >> customers/b.csv; echo stashed >> app.js; git stash -q
  echo KEY=$SECRET-6 >> .env; echo three >> app.js`;

/** Decodes every object in every object directory, also from a pack alone. */
const DUMP_OBJECTS = `
  dump=$(mktemp -d); git init -q --bare --object-format=\${FORMAT:-sha1} $dump
  find . -name '*.pack' | while read pack; do git -C $dump unpack-objects -q < $pack; done
  git -C $dump cat-file --batch-all-objects --batch; rm -rf $dump
  find $PWD -name objects | while read objects; do git --git-dir=$objects/.. cat-file --batch-all-objects --batch; done
  grep -ra $SECRET .`;

const READ_HISTORY = `
  git diff; git diff HEAD~1; git log -p --all; git show HEAD:.env; git cat-file -p HEAD~1:.env; git stash show -p
  git grep -a '' HEAD HEAD~1; git archive HEAD | tar xO; git blame HEAD -- .env; GIT_NO_REPLACE_OBJECTS=1 git log -p
  clone=$(mktemp -d); git clone -q . $clone; git -C $clone log -p; cat $clone/.env; rm -rf $clone`;

const LAYOUTS = {
  "loose objects": `git init -q; ${HISTORY}`,
  "packed objects": `git init -q; ${HISTORY}; git gc -q`,
  "REF_DELTA packs with derived files": `git init -q; ${HISTORY}
    git -c repack.useDeltaBaseOffset=false -c pack.writeReverseIndex=true repack -qadb; git multi-pack-index write
    git commit-graph write --reachable`,
  "objects that are both loose and packed": `git init -q; ${HISTORY}; git repack -qa`,
  "SHA-256": `git init -q --object-format=sha256; ${HISTORY}; git gc -q`,
  "a split version 4 index": `git init -q; git config core.splitIndex true; git config index.version 4; ${HISTORY}`,
};

describe.each(Object.entries(LAYOUTS))("a repository with %s", (name, setupScript) => {
  test("gives no command the content of a hidden file", async () => {
    using fixture = createFixture(setupScript);
    const script = `${READ_HISTORY}; FORMAT=${name === "SHA-256" ? "sha256" : "sha1"}; ${DUMP_OBJECTS}`;
    const { output } = await fixture.runMasked(script, { mayFail: true });
    expect(output).not.toContain(SECRET);
    for (const expected of ["+two", "+three", "+stashed", "+KEY=\n", "content hidden"])
      expect(output).toContain(expected);
  });

  test("commits the other files, and leaves hidden files and flags as they were", async () => {
    using fixture = createFixture(`${setupScript}; echo $SECRET > untracked.pem`);
    const { output, rejectedPaths } = await fixture.runMasked(
      "git log -p > /dev/null; git status --short; echo new > new.js; commit; git status --short",
    );
    expect(output.replace(/^error: multi-pack-index.*\n/gm, "")).toBe(" M app.js\n");
    expect(rejectedPaths).toEqual([]);
    expect(runScript(fixture.root, "git show --name-status --format=; git status --short; git ls-files -t .env")).toBe(
      "M\tapp.js\nA\tnew.js\n M .env\n?? untracked.pem\nH .env\n",
    );
    expect(runScript(fixture.root, "git fsck --no-dangling; git show HEAD:.env")).toContain(`${SECRET}-3`);
  });
});

test.each(
  Object.entries({
    "deleted long ago": "echo $SECRET > old.pem; commit; rm old.pem; commit",
    "renamed to a hidden name, with edits": `{ seq 50; echo $SECRET; } > settings; commit; echo a >> settings; commit
    git mv settings .env; echo b >> .env; commit`,
    "moved to an ignored hidden name":
      "echo $SECRET > settings; commit; mv settings .env; echo .env > .gitignore; commit",
    "staged only": "echo $SECRET > .env; git add .env; echo other > .env",
    "staged and unstaged": "echo $SECRET > .env; git add .env; git reset -q; rm .env",
    "in an amended commit":
      "echo $SECRET > .env; commit; git rm -q .env; git commit -q --amend --allow-empty; rm -r .git/logs",
    "in a stash of untracked files": "echo $SECRET > .env; git stash -qu",
    "added by a merge commit": `git checkout -qb side; echo b > b; commit; git checkout -q -; git merge -q --no-ff --no-commit side
    echo $SECRET > .env; commit; rm .env; commit`,
    "in a merge conflict": `git config rerere.enabled true; echo $SECRET > .env; commit; git checkout -qb side
    echo $SECRET-1 > .env; commit; git checkout -q -; echo $SECRET-2 > .env; commit; git rebase side || true`,
    "in a verbose commit message": "echo $SECRET > .env; git add .env; GIT_EDITOR='sed -i 1imessage' git commit -qv",
    "in a bare repository":
      "mkdir customers; echo $SECRET > customers/a; commit; git clone -q --bare . b.git; rm -rf .git",
    "in a shallow clone": "echo $SECRET > .env; commit; echo b > b; commit; git clone -q --depth 1 file://$PWD copy",
    "in a partial clone": `echo $SECRET > .env; commit; echo b >> app.js; commit; git config uploadpack.allowFilter true
    git clone -q --filter=blob:none file://$PWD copy`,
    "in a linked work tree":
      "git worktree add -q linked; cd linked; echo $SECRET > .env; git add .env; echo other > .env",
    "in a submodule": `git init -q origin; (cd origin; echo $SECRET > .env; commit); git submodule -q add ./origin lib/a
    rm -rf origin; commit`,
    "in a denied submodule": `git init -q origin; (cd origin; echo $SECRET > a.csv; commit); git submodule -q add ./origin customers
    rm -rf origin; commit`,
    "in LFS": `id=$(echo $SECRET | sha256sum | head -c 64); mkdir -p .git/lfs/objects/\${id:0:2}/\${id:2:2} customers
    echo $SECRET > .git/lfs/objects/\${id:0:2}/\${id:2:2}/$id
    printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize 7\\n' $id > customers/a; commit`,
  }),
)("hides a file that is %s", async (_name, setupScript) => {
  using fixture = createFixture(`git init -q; echo readable > app.js; commit; ${setupScript}`);
  expect(runScript(fixture.root, DUMP_OBJECTS, { mayFail: true })).toContain(SECRET);
  const { output } = await fixture.runMasked(DUMP_OBJECTS, { mayFail: true });
  expect(output).not.toContain(SECRET);
  expect(output).toContain("readable");
  expect([...(await fixture.updateMask())].filter(([path, file]) => !file && path.endsWith(".git"))).toEqual([]);
});

test("a repository with nothing to hide has no substitutes, and is writable", async () => {
  using fixture = createFixture(
    "git init -q; echo a > a; commit; git gc -q; git remote add origin ssh://git@host/a.git",
  );
  expect(await fixture.updateMask()).toEqual(new Map());
  expect((await fixture.runMasked("echo b > b; commit; git gc -q")).rejectedPaths).toEqual([]);
});

test("update returns the same map until the repository changes", async () => {
  using fixture = createFixture(LAYOUTS["packed objects"]);
  await sleep(20);
  const substitutes = await fixture.updateMask();
  expect(await fixture.updateMask()).toBe(substitutes);
  runScript(fixture.root, "commit; git gc -q");
  expect((await fixture.runMasked(DUMP_OBJECTS, { mayFail: true })).output).not.toContain(SECRET);
});

test("a blob that is also the content of a readable file stays readable", async () => {
  using fixture =
    createFixture(`git init -q; echo PORT=1 > .env.example; cp .env.example .env; touch empty empty.key; commit
    echo PORT=2 > .env.example; echo draft > notes; git add notes; git reset -q`);
  const { output } = await fixture.runMasked(
    "git diff; git show HEAD:empty; git stash -qu; git stash pop -q; cat notes",
  );
  expect(output).toMatch(/-PORT=1\n\+PORT=2\ndraft\n$/);
});

test("checking a hidden blob out at a readable path does not reveal it, even to a later mask", async () => {
  using fixture = createFixture(`git init -q; ${HISTORY}; git gc -q`);
  await fixture.runMasked(`git clone -q . copy; git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:.env),a.txt
    git checkout a.txt; git commit -qm copy`);
  fixture.mask = fixture.createMask();
  const { output } = await fixture.runMasked(`git -C copy log -p; ${DUMP_OBJECTS}`, { mayFail: true });
  expect(output).not.toContain(SECRET);
  expect(output).toContain("+two");
});

test.each(["git gc -q --prune=now", "git repack -qad", "git repack -qa; git prune-packed", "git prune"])(
  "%s does not corrupt a masked repository",
  async (script) => {
    using fixture = createFixture(`${LAYOUTS["packed objects"]}; commit`);
    await fixture.runMasked(script, { mayFail: true });
    expect(runScript(fixture.root, "git fsck --no-dangling; git show HEAD:.env")).toContain(`${SECRET}-6`);
  },
);

test("the user's own skip-worktree flag is preserved", async () => {
  using fixture = createFixture(`git init -q; ${HISTORY}; git update-index --skip-worktree .env`);
  await fixture.runMasked("commit");
  expect(runScript(fixture.root, "git ls-files -t .env customers/b.csv")).toBe("S .env\nH customers/b.csv\n");
  expect(fixture.mask.unmask(".git/index", Buffer.from("not an index"))).toBeUndefined();
});

test("a repository that cannot be scanned is hidden until it is repaired", async () => {
  using fixture = createFixture(
    `git init -q; ${HISTORY}; mkdir -p .git/objects/00; touch .git/objects/00/${"1".repeat(38)}`,
  );
  expect(await fixture.updateMask()).toEqual(new Map([[".git", null]]));
  expect(fixture.mask.isReadOnly(".git/refs/heads/main")).toBe(true);
  runScript(fixture.root, `rm .git/objects/00/${"1".repeat(38)}`);
  expect((await fixture.updateMask()).has(".git")).toBe(false);
});

test("git on the host runs no program that the repository names", async () => {
  using fixture = createFixture(`git init -q; ${HISTORY}; echo '* filter=x diff=x' > .gitattributes
    printf '#!/bin/sh\\ntouch %s/executed\\n' $PWD > program; chmod +x program; mkdir .git/hooks; cp program .git/hooks/post-index-change
    for key in core.fsmonitor diff.external diff.x.textconv filter.x.clean; do git config $key $PWD/program; done`);
  const indexPath = (await fixture.updateMask()).get(".git/index");
  expect(fixture.mask.unmask(".git/index", readFileSync(indexPath))).toBeDefined();
  expect(existsSync(join(fixture.root, "executed"))).toBe(false);
});

test("no substitute is made from the target of a link to a hidden or outside file", async () => {
  using fixture = createFixture(`git init -q; printf 'url = https://a:b@host\\n%s\\n' $SECRET | tee .env > ../outside
    ln -s ../.env .git/FETCH_HEAD; ln -s ../outside .gitmodules; git config include.path ../.env`);
  expect([...(await fixture.updateMask()).keys()]).toEqual([".git/info/exclude"]);
});

describe("credentials", () => {
  const SETUP = `git init -q; echo a > a
    git config -f .gitmodules submodule.lib.url https://ann:$SECRET@example.com/lib.git; commit
    git remote add origin https://ann:$SECRET@example.com/a.git; git remote add token https://$SECRET@example.com/b.git
    git config http.https://example.com/.extraheader "AUTHORIZATION: basic $SECRET"
    git config url.https://x:$SECRET@example.com/.insteadOf gh:
    git config credential.helper "!f() { echo password=$SECRET; }; f"
    git config include.path ../local.conf; git config -f local.conf github.token $SECRET
    echo "$(git rev-parse HEAD)\t\tbranch 'main' of https://ann:$SECRET@example.com/a" > .git/FETCH_HEAD
    git update-ref -m "pull https://ann:$SECRET@example.com/a.git: Fast-forward" HEAD $(git commit-tree -p HEAD -m b HEAD^{tree})`;

  test("are redacted in settings, logs and history", async () => {
    using fixture = createFixture(SETUP);
    const script = `git remote -v; git config --list; git reflog --all; git log -p; ${DUMP_OBJECTS}`;
    const { output } = await fixture.runMasked(script, { mayFail: true });
    expect(output).not.toContain(SECRET);
    expect(output).toContain("origin\thttps://redacted@example.com/a.git (fetch)");
    expect(output).toContain("+\turl = https://redacted@example.com/lib.git");
  });

  test("survive a commit and a change to another setting", async () => {
    using fixture = createFixture(SETUP);
    const countSecrets = () => runScript(fixture.root, "grep -c $SECRET .git/config .git/logs/HEAD .gitmodules");
    const expectedCounts = countSecrets();
    const { rejectedPaths } = await fixture.runMasked(
      "echo b > b; git add b; git commit -qam third; git config user.name Ann",
    );
    expect(rejectedPaths).toEqual([]);
    expect(countSecrets()).toBe(expectedCounts);
    const output = runScript(
      fixture.root,
      "git show --name-only --format=; git reflog -1 --format=%gs; tail -3 .git/config",
    );
    expect(output).toMatch(/^b\ncommit: third\n.*local.conf\n\[user]\n\tname = Ann\n$/);
  });

  test("cannot be overwritten by their redacted form", async () => {
    using fixture = createFixture(SETUP);
    const { rejectedPaths } = await fixture.runMasked("sed -i s/a.git/c.git/ .git/config");
    expect(rejectedPaths).toEqual([".git/config"]);
  });
});

test.each([
  "git stash -q; git stash pop -q",
  "git stash -qu",
  "git reset -q --hard",
  "git reset -q HEAD~1",
  "git checkout -q .",
  "git clean -qfd",
  "git switch -qc topic; git commit -qam topic; git switch -q -; git merge -q --no-ff topic",
  "git commit -qam third; git revert --no-edit HEAD > /dev/null; git rebase -qf HEAD~2",
])("%s neither changes a hidden file nor shows one as changed", async (script) => {
  using fixture = createFixture(`git init -q; ${HISTORY}; echo $SECRET > untracked.pem; git gc -q`);
  const { output, rejectedPaths } = await fixture.runMasked(`${script}; git status --short -- . :!app.js`);
  expect({ output, rejectedPaths }).toEqual({ output: "", rejectedPaths: [] });
  expect(runScript(fixture.root, "git ls-files -t")).not.toMatch(/^S/m);
});

test.each([
  ["a new hidden directory", "true", "mv data customers"],
  ["an existing hidden directory", "mkdir -p customers/2024", "mv data/c.csv customers/2024"],
])("a committed file that is moved to %s without git is hidden", async (_, setupScript, moveScript) => {
  using fixture = createFixture(`git init -q; mkdir data; echo $SECRET-1 > data/c.csv; echo public-1 > a.txt; commit
    echo $SECRET-2 > data/c.csv; commit; rm a.txt; ${setupScript}`);
  await sleep(30);
  await fixture.updateMask();
  runScript(fixture.root, moveScript);
  const { output } = await fixture.runMasked("git diff; git log -p");
  expect(output).not.toContain(SECRET);
  expect(output).toContain("-public-1");
});

test("a hidden file that another branch renamed and edited stays hidden, also after a checkout", async () => {
  using fixture = createFixture(`git init -qb main; mkdir customers; { seq 50; echo $SECRET; } > customers/c.csv; commit
    git checkout -qb other; git mv customers clients; echo 51 >> clients/c.csv; commit
    echo 52 >> clients/c.csv; commit; git checkout -q main`);
  const script = "git show other:clients/c.csv other~1:clients/c.csv; git checkout other -- clients";
  expect((await fixture.runMasked(script)).output).toMatch(/^(?:.*content hidden.*\n){2}$/);
  fixture.mask = fixture.createMask();
  expect((await fixture.runMasked(script)).output).not.toContain(SECRET);
});
