import type { Aid } from "../protocol/aid.ts";
import type { CallState } from "../protocol/run-state.ts";
import { fileNamesIn } from "./file-names.ts";
import { intentOf } from "./intent.ts";
import { isLong, listedFiles } from "./results.ts";

const MOST_FILES = 4;

function resultOf({ outcome }: CallState): string {
  return outcome?.ok ? outcome.content : "";
}

/** The listed files that the text names, by path, by name, or as the module that an import names. */
function filesNamed(text: string, files: string[]): string[] {
  const words = new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}_./-]*[\p{L}\p{N}_]/gu)
      ?.map((word) => word.replace(/^\.\//, "")),
  );
  const modules = new Set(Array.from(text.matchAll(/^(?:from|import) (\w+)/gm), ([, name]) => `${name}.py`));
  return files.filter((path) => {
    const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    return words.has(path.toLowerCase()) || words.has(name) || modules.has(name);
  });
}

/**
 * Lists the workspace, then reads the files that the task names and those that they name, all before the first
 * turn. One at a time, since a small model cannot match several results to their calls.
 */
export const orientation: Aid = {
  name: "orientation",
  patience: 1 + MOST_FILES,
  orient({ task, started }) {
    const offers = (name: string) => started?.tools.some((tool) => tool.name === name);
    if (!offers("list_files") || !offers("read_file") || !started?.workspace) return [];
    const [listing, ...reads] = task.calls;
    if (!listing) return [{ name: "list_files", arguments: {} }];
    // A file that is too long to read whole is left to search.
    const files = listedFiles(resultOf(listing)).filter((path) => !isLong(path, resultOf(listing)));
    const isVague = !fileNamesIn(task.text).length && files.length <= MOST_FILES;
    const wanted = isVague ? files : filesNamed([task.text, ...reads.map(resultOf)].join("\n"), files);
    // Unless it is told that a file is missing, a small model makes up what the file says.
    const unlisted = fileNamesIn(task.text).filter(
      (name) => !resultOf(listing).toLowerCase().includes(name.toLowerCase()),
    );
    return (wanted.length || !intentOf(task).isQuestion ? wanted : unlisted)
      .filter((path) => !reads.some(({ call }) => call.arguments.path === path))
      .slice(0, 1)
      .map((path) => ({ name: "read_file", arguments: { path } }));
  },
};
