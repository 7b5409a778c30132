import { posix, win32 } from "node:path";
import { describe, expect, test } from "vitest";
import { relativeTo, whyRefused } from "../../src/sandbox/files/paths.ts";
import { createRules } from "../../src/sandbox/files/rules.ts";

function rulesFor({ read = ["**"], write = ["**"], ...options } = {}) {
  const rules = createRules({ permissions: { read, write }, ...options });
  return (path) => {
    const access = rules(path.replace(/\/$/, ""), path.endsWith("/"));
    return access.read ? access.write : "hidden";
  };
}

describe("the default rules", () => {
  const cases = {
    yes: `a.txt .gitignore .env.example id_rsa.pub environment.ts keys/a.md .github/workflows/ci.yml .env/ .env/bin/python
      .venv/lib/site-packages/certifi/cacert.pem node_modules/x/.vscode/tasks.json digit/config`,
    hidden: `.env .ENV .env.local a/b/prod.env .ssh/ .ssh/config id_ed25519 certs/site.KEY .aws/credentials .npmrc
      ſecrets.json .e\u200cnv .docker/config.json .envrc a/.envrc state/ state/runs.db STATE/runs.db`,
    no: ".git/ .git .git/HEAD .GIT/config .g\u200cit/hooks/pre-commit sub/.git/index .callwright/ .callwright/agents/a.md",
    ask: ".vscode/ .VSCode/tasks.json AGENTS.md .claude/settings.json .husky/pre-commit a.code-workspace",
  };
  for (const [level, paths] of Object.entries(cases)) {
    test.each(paths.split(/\s+/))(`%s is ${level}`, (path) => expect(rulesFor({ home: "state" })(path)).toBe(level));
  }
});

test("a secret opens only to a glob that names it", () => {
  const level = rulesFor({ read: ["**", "**/.env", "certs/*.pem", "config/**"] });
  expect([".env", "a/.env", "certs/a.pem", "certs/a.key", "config/a.pem"].map(level).join()).toBe(
    "yes,yes,yes,hidden,hidden",
  );
});

test("git can be granted, but never its hooks or settings", () => {
  for (const level of [rulesFor({ write: ["**", ".git"] }), rulesFor({ newRepositories: new Set([".git"]) })]) {
    expect([".git/", ".git/index", ".git/refs/heads/config"].map(level).join()).toBe("yes,yes,yes");
    const fixed = [
      ".git/config",
      ".git/hooks/",
      ".git/hooks/a",
      ".git/commondir",
      ".git/modules/a/b/config",
      "a/.git/x",
    ];
    expect(new Set(fixed.map(level))).toEqual(new Set(["no"]));
  }
});

test("a grant covers what is below it, in its own letter case, and `!` takes away in any", () => {
  const level = rulesFor({ read: ["./docs/", "src/**/*.ts", "!docs/private"], write: ["docs/out"] });
  const paths = [
    "./",
    "docs/.a",
    "docs/out/a/b",
    "docs/Private/a",
    "DOCS/a",
    "docs2/a",
    "src/a/",
    "src/a/b.ts",
    "src/b.js",
  ];
  expect(paths.map(level).join()).toBe("no,no,yes,hidden,hidden,hidden,no,no,hidden");
});

test.each([
  ["Tax (2024)", "Tax (2024)/a.txt"],
  ["old|new/*.@(csv|tsv)", "old|new/a.tsv"],
  ["app/[id]", "app/[id]/page.ts"],
  ["données", "données/a".normalize("NFD")],
  ["données".normalize("NFD"), "données/a"],
])("the glob %s grants and takes away %s", (glob, path) => {
  const folder = `${path.split("/")[0]}/`;
  expect([folder, path, "Tax 2024/a.txt"].map(rulesFor({ read: [glob] })).join()).toBe("yes,yes,hidden");
  expect(rulesFor({ read: ["**", `!${glob}`] })(path)).toBe("hidden");
});

test("a read-only run and an empty grant write nothing", () => {
  for (const level of [rulesFor({ readOnly: true }), rulesFor({ write: [] })]) {
    expect(["./", "a", "AGENTS.md"].map(level).join()).toBe("no,no,no");
  }
});

test.each([
  ["src\\a.ts", "src/a.ts"],
  ["c:\\WORK\\app\\a.ts", "a.ts"],
  ["C:/work/app", "."],
  ["..app\\a", "..app/a"],
  ...["D:\\work\\app\\a", "C:\\work\\app2\\a", "..\\a", "\\a", "\\\\host\\share\\a", "\\\\.\\pipe\\a"].map((p) => [p]),
  ...[".env::$DATA", "a.txt:hidden", ".git::$INDEX_ALLOCATION\\config", ".env.", ".git \\config"].map((p) => [p]),
  ...["NUL", "src\\con.txt", "COM1"].map((p) => [p]),
])("on Windows, %s is %s", (given, expected) => {
  expect(relativeTo("C:\\work\\app", given, win32)).toBe(expected);
});

describe("refused workspaces", () => {
  const unix = (root) => whyRefused(root, { userHome: "/home/ann", home: "/home/ann/.callwright" }, posix);
  const windows = (root) =>
    whyRefused(root, { userHome: "C:\\Users\\Ann", home: "C:\\Users\\Ann\\.callwright" }, win32);

  test.each(
    "/ /home /home/ann /home/ann/.ssh /home/ann/.callwright/undo /etc/nginx /usr/lib /tmp /var /private/etc".split(" "),
  )("%s is refused", (root) => expect(unix(root)).toBeDefined());
  test.each("/home/ann/app /home/anne /tmp/app /var/www /usr/src/app /opt/app /run/media/ann/usb /etcetera".split(" "))(
    "%s is allowed",
    (root) => expect(unix(root)).toBeUndefined(),
  );
  test("on Windows", () => {
    const refused = ["C:\\", "D:\\", "c:\\users\\ann", "C:\\Users", "c:\\WINDOWS\\System32", "C:\\Program Files (x86)"];
    expect(refused.filter((root) => !windows(root))).toEqual([]);
    expect(["C:\\Users\\Ann\\app", "D:\\app"].filter(windows)).toEqual([]);
  });
});
