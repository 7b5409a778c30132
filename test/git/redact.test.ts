import { expect, test } from "vitest";
import { redactConfig, redactGitFile } from "../../src/sandbox/git/redact.ts";
import { openScene } from "../files/scene.ts";

test.each([
  ["\turl = https://ann:CANARY@example.com/a.git", "\turl = https://redacted@example.com/a.git"],
  ["\turl = https://CANARY@example.com/a.git\r", "\turl = https://redacted@example.com/a.git\r"],
  ["\tpushurl = https://ann@corp.example:CA/NA@RY@example.com/a", "\tpushurl = https://redacted@example.com/a"],
  ["\turl = ssh://ann:CANARY@example.com/a", "\turl = ssh://redacted@example.com/a"],
  [
    "\turl = https://example.com/a?private_token=CANARY&b=1",
    "\turl = https://example.com/a?private_token=redacted&b=1",
  ],
  ['[url "https://x:CANARY@example.com/"]', '[url "https://redacted@example.com/"]'],
  ["[http] extraHeader = PRIVATE-TOKEN: CANARY", "[http] extraHeader = [redacted]"],
  ["\textraheader = Authorization: \\\n  Basic CANARY\n\ta = b", "\textraheader = [redacted]\n\n\ta = b"],
  ["\tproxy = ann:CANARY@proxy:8080", "\tproxy = [redacted]"],
  ["# smtpPass = CANARY", "# smtpPass = [redacted]"],
  ["\tpr = !curl -H 'Authorization: token CANARY'", "\tpr = [redacted]"],
])("%j is redacted", (config, expected) => expect(redactConfig(config)).toBe(expected));

test.each([
  "\turl = git@example.com:ann/a.git",
  "\turl = ssh://git@example.com:22/a.git",
  "\turl = https://example.com:8443/@scope/a.git",
  "\turl = https://example.com/@scope/a.git",
  "\temail = ann@example.com",
  "\thelper = store",
  "\tsaveCookies = true",
  '[branch "token"]\n\tmerge = refs/heads/token',
])("%j is left as it is", (config) => expect(redactConfig(config)).toBe(config));

test("a file that is not git's is never redacted", () => {
  const bytes = Buffer.from("[database]\nurl = postgres://test:test@localhost\ntoken = abc\n");
  for (const path of ["config", "test/a.py", ".github/config"])
    expect(redactGitFile(path, bytes, () => true)).toBe(bytes);
});

const URL_LINE = "url = https://ann:CANARY@example.com/a.git\n";
const FILES = {
  ".git/config": `[remote "origin"]\n${URL_LINE}`,
  ".git/modules/lib/config": `[remote "origin"]\n${URL_LINE}`,
  ".git/FETCH_HEAD": URL_LINE,
  ".git/COMMIT_EDITMSG": "example.com\ndiff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -0,0 +1 @@\n+KEY=CANARY\n",
  ".gitmodules": `[submodule "lib"]\n${URL_LINE}`,
  "backup/config": `[core]\nrepositoryformatversion = 0\n[remote "origin"]\n${URL_LINE}`,
  "backup/logs/HEAD": URL_LINE,
};

test.each(Object.keys(FILES))("read_file shows %s without its secret", async (path) => {
  const scene = await openScene(FILES);
  const output = await scene.call("read_file", { path });
  expect(output).toContain("example.com");
  expect(output).not.toContain("CANARY");
});

test.each([".", ".git", ".git/config", ".git/lfs", "backup"])("search in %s shows no secret", async (path) => {
  const scene = await openScene({ ...FILES, ".git/lfs/objects/ab/cd/abcd": "example.com CANARY" });
  expect(await scene.call("search", { pattern: "example.com", path })).not.toContain("CANARY");
});

test("edit_file does not quote a line with a credential", async () => {
  const scene = await openScene(FILES);
  const args = { path: "backup/config", old_string: "url = https://redacted@example.com/a.git", new_string: "" };
  expect(await scene.call("edit_file", args)).toMatch(/^NOT_AUTHORIZED: backup.config holds git credentials/);
});

test("read_file refuses git's stores of file contents", async () => {
  const scene = await openScene({ ".git/lfs/objects/ab/cd/abcd": "CANARY" });
  expect(await scene.call("read_file", { path: ".git/lfs/objects/ab/cd/abcd" })).toMatch(/^NOT_AUTHORIZED/);
});

test("redacted text is never written back", async () => {
  const scene = await openScene(FILES);
  const content = await scene.call("read_file", { path: "backup/config" });
  await scene.call("write_file", { path: "backup/config", content });
  expect(scene.get("backup/config")).toBe(FILES["backup/config"]);
});
