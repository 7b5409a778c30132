import { execFileSync, spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { openCommandFixture } from "../support/command-fixture.ts";

const SERVER = `const fs=require("fs");for(const d of [".","a","a/b"])fs.watch(d,()=>{});require("http").createServer().listen(0)`;
const LISTING =
  "find . -mindepth 1 -printf '%p %y %m %l\\n' | LC_ALL=C sort; find . -type f | LC_ALL=C sort | xargs -r cksum";

// Random commands, user actions, undos and redos while a server runs, compared with the same steps in a plain shell.
describe.for(["overlay", "copy"])("%s", (staging) => {
  test.for([1, 2, 3])("seed %i", async (seed) => {
    let state = seed * 2654435761;
    const nextInteger = (limit) => {
      state = (Math.imul(state, 1103515245) + 12345) >>> 0;
      return (state >>> 8) % limit;
    };
    const pickItem = (items) => items[nextInteger(items.length)];
    const pickPath = () => Array.from({ length: pickItem([1, 1, 2, 2, 3]) }, () => pickItem(["a", "b", "c"])).join("/");
    const createStep = () => {
      const [p, q, n] = [pickPath(), pickPath(), nextInteger(1000)];
      return pickItem([
        `echo ${n} > ${p}`,
        `echo ${n} >> ${p}`,
        `mkdir -p ${p}`,
        `mkdir -p ${p} && echo ${n} > ${p}/a`,
        `rm -rf ${p}`,
        `mv -T ${p} ${q}`,
        `mv -T ${p} ${q}`,
        `rm -rf ${p} && mkdir ${p}`,
        `chmod ${pickItem([700, 755, 750])} ${p}`,
        `test -f ${p} && touch ${p}`,
        `test -f ${p} && sed -i s/^/x/ ${p}`,
        `test -f ${p} && cp ${p} ${q}`,
        `yes ${n} | head -c 1100000 > ${p}`,
        `test ! -e ${p} && ln -s /nonexistent/${n} ${p}`,
      ]);
    };
    const files = { "s.js": SERVER, "a/a": "1", "a/b/a": "2", "a/b/c": "3", b: "4", "c/c": "5" };
    const fixture = await openCommandFixture(files, { staging });
    const reference = `${fixture.outside}/reference`;
    execFileSync("cp", ["-a", fixture.root, reference]);
    const runPlain = (script, cwd) => spawnSync("sh", ["-c", script], { cwd, encoding: "utf8" }).stdout.trim();
    const digestTree = (root) => runPlain(LISTING, root);
    await fixture.run("node s.js");
    const log = [];
    let request = 0;
    for (let step = 0; step < 30; step++) {
      const script = `{ ${Array.from({ length: 1 + nextInteger(3) }, createStep).join("; ")}; } 2>/dev/null`;
      const actor = pickItem(["user", "command", "command", "undone", "redone"]);
      log.push(`${actor}: ${script}`);
      if (actor === "user") {
        runPlain(script, fixture.root);
        runPlain(script, reference);
      } else {
        fixture.undo.beginRequest(++request);
        const before = digestTree(fixture.root);
        const output = await fixture.runScript(`${script}; ${LISTING}`);
        if (actor === "undone") execFileSync("cp", ["-a", reference, `${reference}.saved`]);
        expect(output.trim(), log.join("\n")).toBe(runPlain(`${script}; ${LISTING}`, reference));
        expect(digestTree(fixture.root), log.join("\n")).toBe(digestTree(reference));
        const isChanged = before !== digestTree(fixture.root);
        if (actor !== "command" && isChanged) {
          expect((await fixture.undoRun({ request })).left, log.join("\n")).toEqual([]);
          expect(digestTree(fixture.root), log.join("\n")).toBe(before);
          if (actor === "redone")
            expect((await fixture.undoRun({ runId: "run-undo" })).left, log.join("\n")).toEqual([]);
        }
        if (actor === "undone") runPlain("rm -rf reference; mv reference.saved reference", fixture.outside);
      }
      expect(digestTree(fixture.root), log.join("\n")).toBe(digestTree(reference));
    }
    await fixture.sandbox.stop(1);
    expect(digestTree(fixture.root), log.join("\n")).toBe(digestTree(reference));
    expect(fixture.sandbox.takeWarnings(), log.join("\n")).toEqual([]);
  });
});
