import { describe, expect, test } from "vitest";
import { parseLine } from "../../src/shell/parse-line.ts";
import { openCommandFixture } from "../support/command-fixture.ts";

const COMMIT = "git -c user.name=a -c user.email=a@example.com commit -qm";

describe.for(["overlay", "copy"])("%s", (staging) => {
  test.for([
    [
      "commits",
      "git init -q; for i in $(seq 100); do echo $i > a$i; git add a$i; COMMIT c$i; done; test $(git rev-list --count HEAD) = 100",
    ],
    ["gc", "git init -q; for i in $(seq 30); do echo $i > a$i; git add a$i; COMMIT c$i; git gc -q; done"],
    [
      "install",
      "for i in $(seq 150); do mkdir -p node_modules/.t$i/lib; echo $i > node_modules/.t$i/lib/a; sleep 0.01; done; for i in $(seq 150); do mv node_modules/.t$i node_modules/p$i; rm -rf node_modules/p$((i-7)); sleep 0.01; done",
    ],
    [
      "rebuild",
      "for i in $(seq 200); do rm -rf dist; mkdir -p dist/d$((i%3)); for j in 1 2 3; do echo $i > dist/d$((i%3))/f$((i%5+j)); done; sleep 0.01; done",
    ],
    [
      "type changes",
      "for i in $(seq 200); do rm -rf x; if test $((i%2)) = 0; then mkdir x; echo $i > x/a; else echo $i > x; fi; sleep 0.004; done",
    ],
    [
      "busy rebuild",
      "for i in $(seq 300); do rm -rf dist; mkdir -p dist/d$((i%3)); for j in 1 2 3 4 5 6; do echo $i > dist/d$((i%3))/f$((i%5+j)); done; done",
    ],
    [
      "rotation",
      "for i in $(seq 300); do echo $i >> log; test $((i%20)) = 0 && { mv log log.1; cp log.1 t; mv t state; }; sleep 0.01; done",
    ],
  ])("a background job has the effect that it has outside the sandbox, and is undone: %s", async ([, script]) => {
    const fixture = await openCommandFixture(
      { ".env": "A=secret", "job.sh": script.replaceAll("COMMIT", COMMIT) },
      { staging },
    );
    const before = fixture.readTree();
    const following = { signal: new AbortController().signal, patienceMs: 1, output() {} };
    await fixture.sandbox.run("sh job.sh", parseLine("sh -e job.sh"), following);
    const job = await fixture.sandbox.wait(1, { ...following, patienceMs: 100_000 });
    const outcome = [job.state.status, job.takeOutput(), fixture.sandbox.takeWarnings()];
    expect(outcome, JSON.stringify(outcome)).toEqual([0, "", []]);
    const listing = "find . -name .git -prune -o -name .env -o -type f -exec cksum {} + -o -print | sort";
    expect(fixture.runAsUser(listing)).toBe(
      fixture.runAsUser(`cp job.sh ../outside; cd ../outside; sh job.sh; ${listing}`),
    );
    if (fixture.exists(".git")) expect(fixture.runAsUser("git fsck --no-dangling 2>&1")).toBe("");
    expect((await fixture.undoRun()).left).toEqual([]);
    expect(fixture.readTree()).toEqual(before);
  });

  test("a slow clone with a protected file leaves a usable repository", async () => {
    const files = { "origin/a": "a", "origin/b": "b", "origin/z/AGENTS.md": "", attributes: "[ab] filter=slow\n" };
    const fixture = await openCommandFixture(files, { staging });
    fixture.runAsUser(`cd origin; git init -q; git add -A; ${COMMIT} first`);
    const slowFilter = "-c core.attributesFile=$PWD/attributes -c 'filter.slow.smudge=sleep 0.7; cat'";
    fixture.writeFile("clone.sh", `git ${slowFilter} clone -q origin copy`);
    await fixture.run("sh clone.sh &");
    await fixture.run("wait %1");
    expect(fixture.runAsUser("cd copy; git fsck; git status --short; find .git -name '*.lock'")).toBe(
      " D z/AGENTS.md\n",
    );
  });

  test("a repository that a job is still creating is not masked", async () => {
    const script = `set -e; mkdir -p r/.git; sleep 0.8; mkdir r/.git/refs; sleep 0.8; cd r; git init -q; echo a > a; git add a; ${COMMIT} first`;
    const fixture = await openCommandFixture({ ".env": "A=secret", "job.sh": script }, { staging });
    await fixture.run("sh job.sh &");
    await fixture.sandbox.idle(new AbortController().signal);
    expect([fixture.runAsUser("git -C r log --format=%s"), fixture.sandbox.takeWarnings()]).toEqual(["first\n", []]);
  });
});
