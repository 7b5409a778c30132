import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { openScene, writeFiles } from "../support/sandbox.ts";

const SECRET = "CANARY";
const PYENV_ROOT = process.env.PYENV_ROOT ?? join(homedir(), ".pyenv");

afterEach(() => vi.unstubAllEnvs());

function writePrograms(root, programs) {
  writeFiles(root, programs);
  for (const path of Object.keys(programs)) chmodSync(join(root, path), 0o755);
}

function createLink(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function prependToPath(...directories) {
  vi.stubEnv("PATH", [...directories, process.env.PATH].join(":"));
}

const PROJECT_FILES = Object.fromEntries(
  [".env", "notes.txt", "src/app.py", "lib/billing.rb", "share/data.csv", "bin/.env", "bin/settings.yml"].map(
    (path) => [path, SECRET],
  ),
);

test.for(
  Object.entries({
    "a project that is a virtual environment": (project) => {
      execFileSync("/usr/bin/python3", ["-m", "venv", "--without-pip", project]);
      const [version] = readdirSync(join(project, "lib")).filter((name) => name.startsWith("python"));
      writeFiles(project, { [`lib/${version}/site-packages/greeting.py`]: "print('works')", "bin/activate": SECRET });
      return { directory: "bin", command: "python3 -m greeting" };
    },
    "a project's bin directory": (project) => {
      writePrograms(project, {
        "bin/python3": "#!/bin/sh\necho works",
        "bin/data.csv": SECRET,
        "bin/a.pem": `#!${SECRET}`,
      });
      return { directory: "bin", command: "python3" };
    },
    "a project's own directory": (project) => {
      writePrograms(project, { tool: "#!/bin/sh\necho works" });
      return { directory: ".", command: "tool" };
    },
    "a project's node_modules/.bin": (project) => {
      writePrograms(project, { "node_modules/tool/cli.js": "#!/usr/bin/env node\nrequire('./main.js')" });
      writeFiles(project, {
        "node_modules/tool/package.json": '{"dependencies":{"dependency":"1","local":"1"}}',
        "node_modules/dependency/index.js": "console.log('works')",
        "node_modules/.cache/bundle.js": SECRET,
      });
      writeFiles(project, {
        "node_modules/.bin/notes.txt": SECRET,
        "node_modules/tool/main.js": "require('dependency')",
      });
      createLink("../src", join(project, "node_modules/local"));
      createLink("../tool/cli.js", join(project, "node_modules/.bin/tool"));
      return { directory: "node_modules/.bin", command: "tool" };
    },
    "a directory of links into a project": (project) => {
      writePrograms(project, { "bin/node": "#!/bin/sh\necho works" });
      createLink("../bin/node", join(project, "links/node"));
      createLink("../notes.txt", join(project, "links/notes"));
      createLink("../src", join(project, "links/src"));
      return { directory: "links", command: "node" };
    },
  }),
)("with %s on PATH, its programs run and its other files are hidden", async ([, createProject]) => {
  let expectedCommand = "";
  await using scene = await openScene({
    plant({ outside }) {
      writeFiles(outside, PROJECT_FILES);
      const { directory, command } = createProject(outside);
      expectedCommand = command;
      prependToPath(join(outside, directory));
    },
  });
  expect(await scene.run(expectedCommand)).toBe("works");
  expect(await scene.run(`sh -c 'grep -Rsl ${SECRET} ${scene.outside}; echo end'`)).toBe("end");
});

test("a program is followed through a chain of links and a wrapper, to its installation", async () => {
  await using scene = await openScene({
    plant({ outside }) {
      writePrograms(outside, {
        "opt/v2/bin/python3": `#!/bin/sh\ncat ${outside}/opt/v2/lib/python3.99/os.py`,
        "wrappers/python3": `#!/bin/sh\nexec "${outside}/opt/current/bin/python3" "$@"`,
      });
      writeFiles(outside, { "opt/v2/lib/python3.99/os.py": "3.99", "opt/v2/etc/pip.conf": SECRET });
      createLink("v2", join(outside, "opt/current"));
      createLink("../wrappers/python3", join(outside, "alternatives/python3"));
      createLink("../alternatives/python3", join(outside, "bin/python3"));
      prependToPath(join(outside, "bin"));
    },
  });
  expect(await scene.run(`sh -c 'grep -Rsl ${SECRET} ${scene.outside}; python3'`)).toBe("3.99");
});

test("a link that leads through the workspace is not followed", async () => {
  await using scene = await openScene({
    plant({ root, outside }) {
      writePrograms(outside, { "private/deploy": `#!/bin/sh\necho ${SECRET}` });
      createLink(join(outside, "private/deploy"), join(root, "tool"));
      createLink(join(root, "tool"), join(outside, "bin/tool"));
      prependToPath(join(outside, "bin"));
    },
  });
  expect(await scene.run("tool")).toMatch(/command not found/);
});

test.runIf(existsSync(join(PYENV_ROOT, "libexec/pyenv")))(
  "pyenv runs the selected version, and pip install exits 0",
  async () => {
    await using scene = await openScene({
      plant({ root, outside }) {
        const pyenvRoot = join(outside, "pyenv");
        for (const version of ["pyenv/versions/3.1", "prefix"]) {
          writePrograms(outside, {
            [`${version}/bin/python3`]: `#!/bin/sh\necho ${version}`,
            [`${version}/bin/pip`]: "#!/bin/sh\necho installed",
          });
        }
        createLink(join(outside, "prefix"), join(pyenvRoot, "versions/3.2"));
        writeFiles(outside, { "pyenv/version": "3.1\n" });
        writeFiles(dirname(root), { ".python-version": "3.2\n3.1\n" });
        execFileSync("cp", ["-R", ...["libexec", "pyenv.d"].map((name) => join(PYENV_ROOT, name)), pyenvRoot]);
        vi.stubEnv("PYENV_ROOT", pyenvRoot);
        vi.stubEnv("PYENV_VERSION", undefined);
        execFileSync(join(pyenvRoot, "libexec/pyenv"), ["rehash"]);
        prependToPath(join(pyenvRoot, "shims"));
      },
    });
    expect(await scene.run("python3")).toBe("prefix");
    expect(await scene.run("pip install greeting && sh -c 'pip install greeting'")).toBe("installed\ninstalled");
  },
);
