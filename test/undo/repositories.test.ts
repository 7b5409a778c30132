import { expect, test } from "vitest";
import { openUndo } from "../../src/sandbox/undo/undo.ts";
import { getReasons, openCommandFixture } from "../support/command-fixture.ts";

const CREATE_REPOSITORY = "git init -q && git add -A && git commit -qm first";
const USER_COMMIT = "git checkout -qb mine; git commit -q --allow-empty -m user";
const withGitGranted = { permissions: { write: ["**", ".git"] } };

test("a repository that the run created is undone by request, and stays the run's", async () => {
  const fixture = await openCommandFixture({ "src/a": "a" });
  const initial = fixture.readTree();
  fixture.undo.beginRequest(1);
  await fixture.run(CREATE_REPOSITORY);
  fixture.undo.beginRequest(2);
  await fixture.run("git mv src lib && git commit -qm second");
  expect(fixture.runAsUser("git status --short; git log --format=%s")).toBe("second\nfirst\n");

  expect((await fixture.undoRun({ request: "last" })).left).toEqual([]);
  expect(fixture.runAsUser("git fsck; git status --short; git log --format=%s")).toBe("first\n");
  fixture.undo.beginRequest(3);
  expect(await fixture.run("git commit -q --allow-empty -m third && git log --format=%s")).toBe("third\nfirst");
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});

test("undo restores the refs and index of a granted repository", async () => {
  const fixture = await openCommandFixture({ a: "a" }, withGitGranted);
  fixture.runAsUser(`${CREATE_REPOSITORY}; git branch old; echo staged > a; git add a`);
  const initial = fixture.readTree();
  expect(await fixture.run("git commit -qm second && git update-ref -d refs/heads/old")).toBe("Done, with no output.");
  expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
});

test.for([{}, withGitGranted])("the user's commit in the run's repository is never lost, with %j", async (options) => {
  const fixture = await openCommandFixture({ a: "a" }, options);
  await fixture.run(CREATE_REPOSITORY);
  fixture.runAsUser(USER_COMMIT);
  expect(await fixture.run("rm -rf .git")).toMatch(/^TOOL_FAILED/);
  expect(getReasons(await fixture.undoRun())).toEqual({ ".git": "the repository changed after the run" });
  expect(fixture.runAsUser("git fsck; git log --format=%s")).toBe("user\nfirst\n");
});

test("nor when it is made while the deleting command runs", async () => {
  const fixture = await openCommandFixture({ a: "a" });
  await fixture.run(CREATE_REPOSITORY);
  expect(await fixture.runInterleaved("rm -rf .git", () => fixture.runAsUser(USER_COMMIT))).toMatch(/Not applied/);
  expect(fixture.runAsUser("git fsck; git log --format=%s")).toBe("user\nfirst\n");
});

test("git reads the user's repository, and changes nothing in it", async () => {
  const fixture = await openCommandFixture({ a: "a\n" });
  fixture.runAsUser(`${CREATE_REPOSITORY}; echo b > a`);
  expect(await fixture.run("git status --short && git diff --numstat")).toBe(" M a\n1\t1\ta");
});

test("a repository stays the run's in a later process, until someone else changes it", async () => {
  const fixture = await openCommandFixture({ a: "a" });
  await fixture.run(CREATE_REPOSITORY);
  const getAccess = (runId) => {
    using _undo = openUndo({ workspace: fixture.workspace, home: fixture.home, runId });
    return fixture.workspace.access(".git/HEAD").write;
  };
  fixture.runAsUser("touch a; git status");
  expect([getAccess("run"), getAccess("other")]).toEqual(["yes", "no"]);
  fixture.runAsUser(USER_COMMIT);
  expect(getAccess("run")).toBe("no");
});
