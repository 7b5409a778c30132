import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";

/** In audit mode, Node reports each use of a permission that was not given, even one whose failure would be caught. */
const AUDIT = `import { subscribe } from "node:diagnostics_channel";
  import { registerHooks } from "node:module";
  const uses = [];
  const modules = [];
  for (const kind of ["fs", "net", "child", "worker", "addon", "ffi"])
    subscribe("node:permission-model:" + kind, ({ permission, resource }) => uses.push(permission + " " + resource));
  registerHooks({ load: (url, context, next) => (modules.push(url), next(url, context)) });
  await import(process.argv[1]);
  process.on("exit", () => console.log(JSON.stringify({ uses, modules })));`;

function effectsOfImporting(specifier) {
  const readable = ["src", "node_modules", "package.json"].map((path) => `--allow-fs-read=${join(ROOT, path)}`);
  const args = ["--permission-audit", ...readable, "--input-type=module", "--eval", AUDIT, specifier];
  const { uses, modules } = JSON.parse(execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" }));
  return { uses, native: modules.filter((url) => /node-llama-cpp|node-addon|ripgrep|\.node$/.test(url)) };
}

test.each(["index", "parse/index", "testing/index"])(
  "importing %s loads no native code and touches no file",
  (name) => {
    expect(effectsOfImporting(`./src/${name}.ts`)).toEqual({ uses: [], native: [] });
  },
);

test("the audit would notice", () => {
  const code = 'import { existsSync } from "node:fs"; existsSync("LICENSE");';
  expect(effectsOfImporting(`data:text/javascript,${code}`).uses).toEqual([expect.stringContaining("LICENSE")]);
});
