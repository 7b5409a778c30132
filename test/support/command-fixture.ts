import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { undoRun } from "../../src/sandbox/undo/runs.ts";
import { sh, textOf } from "../abuse/steps.ts";
import { readTree } from "./read-tree.ts";
import { openScene, writeFiles } from "./sandbox.ts";

export const isRoot = process.getuid() === 0;

/** A workspace with the real sandbox, which is closed when the test ends. */
export async function openCommandFixture(files = {}, options = {}) {
  const scene = await openScene({ files, ...options });
  onTestFinished(() => scene[Symbol.asyncDispose]());
  const { root, home, undo } = scene;
  const resolvePath = (path) => join(root, path);
  const formatOutcome = (outcome) => (outcome.ok ? outcome.content : `${outcome.error.code}: ${textOf(outcome)}`);
  const gitIdentity = { GIT_AUTHOR_NAME: "User", GIT_COMMITTER_NAME: "User", EMAIL: "user@example.com" };

  return {
    ...scene,
    resolvePath,
    readFile: (path) => fs.readFileSync(resolvePath(path), "utf8"),
    writeFile: (path, content) => writeFiles(root, { [path]: content }),
    exists: (path) => fs.lstatSync(resolvePath(path), { throwIfNoEntry: false }) !== undefined,
    readTree: () => readTree(root),
    /** Runs `script` outside the sandbox, as the user. */
    runAsUser: (script) =>
      execFileSync("sh", ["-ec", script], {
        cwd: root,
        encoding: "utf8",
        stdio: "pipe",
        env: { ...process.env, ...gitIdentity },
      }),
    /** Runs `script` in the sandbox, and returns what the model reads. */
    runScript: async (script) => formatOutcome((await scene.play([sh(script)])).outcomes[0]),
    /** Runs `first` in the sandbox, then `actAsUser` while the command waits, and then `second` in the same command. */
    async runInterleaved(first, actAsUser, second = "true") {
      const onEvent = ({ type, text }) => {
        if (type !== "output.delta" || !text.includes("PAUSED")) return;
        actAsUser();
        writeFiles(root, { resume: "" });
      };
      const script = `${first}; echo PAUSED; until [ -e resume ]; do sleep 0.02; done; ${second}`;
      const { outcomes } = await scene.play([sh(script)], { onEvent });
      fs.rmSync(resolvePath("resume"));
      return formatOutcome(outcomes[0]);
    },
    /** Ends the request, and undoes while the sandbox stays open. */
    undoRun(undoOptions = {}) {
      undo.endRequest();
      return undoRun({ home, workspace: root, ...undoOptions });
    },
  };
}

export function getReasons({ left }) {
  return Object.fromEntries(left.map(({ path, why }) => [path, why]));
}
