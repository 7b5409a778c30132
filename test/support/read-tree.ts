import * as fs from "node:fs";
import { join } from "node:path";

/** Every path below `directory`, with its mode and content. */
export function readTree(directory) {
  const describe = (path) => {
    const stats = fs.lstatSync(path);
    if (stats.isSymbolicLink()) return `-> ${fs.readlinkSync(path)}`;
    return `${stats.mode.toString(8)} ${stats.isFile() ? fs.readFileSync(path, "latin1") : ""}`;
  };
  const entries = fs.readdirSync(directory, { recursive: true, withFileTypes: true });
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path.slice(directory.length + 1), describe(path)]));
}
