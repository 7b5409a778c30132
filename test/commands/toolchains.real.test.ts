import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openCommandFixture } from "../support/command-fixture.ts";
import { loopbackServer, openScene, writeFiles } from "../support/sandbox.ts";
import trajectory from "./go-hello.json" with { type: "json" };

/** A registry with one package for npm and one module for Go. */
async function registry(folder) {
  const module = "example.test/greet";
  writeFiles(folder, {
    "package/package.json": '{"name":"greet","version":"1.0.0"}',
    "package/index.js": 'console.log("from npm")',
    [`${module}@v1.0.0/go.mod`]: `module ${module}\n`,
    [`${module}@v1.0.0/main.go`]: 'package main\nfunc main() { println("from go") }\n',
  });
  const git = (...args) => execFileSync("git", args, { cwd: folder });
  git("init", "-q");
  git("add", ".");
  const tree = String(git("write-tree")).trim();
  const server = await loopbackServer(({ url }, response) => {
    const version = { name: "greet", version: "1.0.0", dist: { tarball: `${server.url}/greet.tgz` } };
    const body = {
      "/greet": JSON.stringify({ name: "greet", "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }),
      "/greet.tgz": git("archive", "--format=tgz", tree, "package"),
      [`/${module}/@v/list`]: "v1.0.0",
      [`/${module}/@v/v1.0.0.info`]: '{"Version":"v1.0.0"}',
      [`/${module}/@v/v1.0.0.mod`]: `module ${module}\n`,
      [`/${module}/@v/v1.0.0.zip`]: git(
        "archive",
        "--format=zip",
        `--prefix=${module}@v1.0.0/`,
        `${tree}:${module}@v1.0.0`,
      ),
    }[url];
    response.writeHead(body ? 200 : 404).end(body);
  });
  return server;
}

describe.for(["bubblewrap", "landlock"])("%s", (backend) => {
  test(trajectory.prompt, async () => {
    await using scene = await openScene({ backend });
    const { stop, outcomes } = await scene.play(trajectory.calls.slice(0, 3));
    // With an empty cache on a slow machine, the build outlasts one call.
    for (let last = outcomes.at(-1).content; last?.startsWith("Still running"); ) last = await scene.run("wait %1");
    const served = await scene.play(trajectory.calls.slice(3));

    expect([stop.why, served.stop.why]).toEqual(["answered", "answered"]);
    expect(served.outcomes.map(({ content }) => content)).toEqual([
      expect.stringMatching(/^Server running on port 8080/),
      '{"message":"Hello, World!"}',
    ]);
    const response = await fetch(`${scene.sandbox.servers()[0].url}/hello`);
    expect(await response.json()).toEqual({ message: "Hello, World!" });
  });

  test("npm install and go get reach a registry only once it is granted", async () => {
    await using scene = await openScene({ backend, files: { "package.json": "{}", "go.mod": "module app\n" } });
    using server = await registry(scene.outside);
    const npm = `npm install greet --registry ${server.url} --fetch-retries 0`;
    const go = `GOPROXY=${server.url} GOSUMDB=off go get example.test/greet@v1.0.0`;
    expect([await scene.run(npm), await scene.run(go)]).toEqual(Array(2).fill(expect.stringMatching(/^TOOL_FAILED/)));
    expect(server.requests).toEqual([]);

    scene.sandbox.grants.add(server.url);
    expect(await scene.run(`no_proxy= NO_PROXY= ${npm} && node node_modules/greet`)).toMatch(/from npm$/);
    expect(await scene.run(`${go} && go run example.test/greet`)).toMatch(/from go$/);
    expect(readFileSync(join(scene.root, "go.mod"), "utf8")).toContain("example.test/greet v1.0.0");
  });

  test("a virtual environment, pip and Cargo work, and are undone", async () => {
    const metadata = "Metadata-Version: 2.1\nName: greet\nVersion: 1\n";
    const fixture = await openCommandFixture(
      {
        "wheel/greet.py": "print('from pip')",
        "wheel/greet-1.dist-info/METADATA": metadata,
        "wheel/greet-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "wheel/greet-1.dist-info/RECORD": "",
      },
      { backend },
    );
    const initial = fixture.readTree();
    const runToEnd = async (command) => {
      let result = await fixture.run(command);
      while (result.startsWith("Still running")) result = await fixture.run("wait");
      return result;
    };
    await runToEnd("cd wheel && python3 -m zipfile -c ../greet-1-py3-none-any.whl *");
    await runToEnd("python3 -m venv .venv && .venv/bin/pip install -q --no-index *.whl");
    expect(fixture.runAsUser(".venv/bin/python -Bm greet")).toBe("from pip\n");
    expect(await runToEnd("cargo new -q app && cd app && cargo run -q")).toBe("Hello, world!");
    expect(await runToEnd("cd app && cargo build")).not.toContain("Compiling");
    expect(await runToEnd("cd app && sed -i s/world/again/ src/main.rs && cargo run -q")).toBe("Hello, again!");
    expect([(await fixture.undoRun()).left, fixture.readTree()]).toEqual([[], initial]);
  });

  test("git and Python work, across commands", async () => {
    await using scene = await openScene({ backend, files: { "a.py": "print(6 * 7)" } });
    expect(await scene.run("git init -q && python3 a.py")).toBe("42");
    await scene.run("git config user.name Someone");
    expect(await scene.run("git add -A && git commit -qm first && git log --format=%an:%s")).toBe("Someone:first");
    expect(existsSync(join(scene.root, ".git/config"))).toBe(true);
  });
});
