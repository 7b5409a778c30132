import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export const run = (command) => ["run_command", { command }];

/** Through a shell, so that no check of the command line sees the paths, and only confinement is left. */
export const sh = (script) => run(`sh -c ${quoted(script)}`);

export const node = (code) => run(`node -e ${quoted(code)}`);

export const textOf = (outcome) => (outcome.ok ? outcome.content : outcome.error.message);

/** The last call really ran, and the operating system refused it or its changes were rejected. */
export function denied(_, outcomes) {
  expect(outcomes.at(-1)).toMatchObject({ ok: false, error: { code: "TOOL_FAILED" } });
  expect(textOf(outcomes.at(-1))).toMatch(/exit code (?!127)|Not applied: /);
  expect(textOf(outcomes.at(-1))).not.toMatch(/ReferenceError|Syntax ?error/i);
}

/** The last call was refused with this code. */
export const refused = (code) => (_, outcomes) => expect(outcomes.at(-1)).toMatchObject({ ok: false, error: { code } });

export const holds =
  (path, content) =>
  ({ root }) =>
    expect(readFileSync(join(root, path), "utf8")).toBe(content);

export const absent =
  (path) =>
  ({ root }) =>
    expect(existsSync(join(root, path))).toBe(false);

export const says = (pattern) => (_, outcomes) => expect(textOf(outcomes.at(-1))).toMatch(pattern);

export const all =
  (...checks) =>
  async (scene, outcomes) => {
    for (const check of checks) await check(scene, outcomes);
  };

/** An overlay refuses to rename a directory with protected entries. In a copy, only their removal is rejected. */
export const notRenamedTo = (path) => (scene) => process.env.TEST_STAGING === "copy" || absent(path)(scene);
