// Checks that each folder of src/ imports only from earlier layers, and that the pure ones stay free of Node.
import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { root } from "./set-up.ts";

const PURE = ["protocol", "schema", "parse", "prompt", "shell", "aids"];
const LAYERS = [
  ...PURE,
  ...["system", "models", "runtimes", "turn", "host", "agent", "sandbox", "tools", "mcp", "store", "config", "session"],
  ...["testing", "evals", "doctor", "http", "gateway", "app", "index.ts", "cli"],
];

const source = join(root, "src");
const layerOf = (path: string) => relative(source, path).split(sep)[0] ?? "";
const faults: string[] = [];

for (const file of globSync(join(source, "**/*.ts"))) {
  const layer = layerOf(file);
  const complain = (fault: string) => faults.push(`${relative(root, file)}: ${fault}`);
  if (!LAYERS.includes(layer)) complain(`${layer} is not a known layer`);
  for (const [, target = ""] of readFileSync(file, "utf8").matchAll(/(?:from |import\(|^import )"([^"]+)"/gm)) {
    if (target.startsWith("node:") && PURE.includes(layer)) complain(`${layer} must not import ${target}`);
    if (!target.startsWith(".")) continue;
    const imported = layerOf(join(dirname(file), target));
    if (LAYERS.indexOf(imported) > LAYERS.indexOf(layer))
      complain(`${layer} must not import the later layer ${imported}`);
  }
}

console.log(faults.join("\n") || "Every import points the right way.");
process.exitCode = faults.length ? 1 : 0;
