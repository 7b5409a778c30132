// `npm run bench [NAME…]`: runs the named benchmarks of bench/, or all, each in a process of its own.
import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, isStale } from "./build.ts";
import { install, root } from "./set-up.ts";

const known = globSync(join(root, "bench/*.ts"))
  .filter((file) => readFileSync(file, "utf8").includes("./measure.ts"))
  .map((file) => basename(file, ".ts"))
  .sort();
const named = process.argv.slice(2);
const unknown = named.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

install();
if (isStale()) build();
for (const name of named.length ? named : known) {
  console.log(`## ${name}\n`);
  const { status } = spawnSync(process.execPath, [`bench/${name}.ts`], { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
