import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ToolError } from "../../protocol/errors.ts";
import { commandsOf } from "../../shell/parse-line.ts";
import { literalOf } from "../../shell/parse-words.ts";
import type { Statement } from "../../shell/syntax.ts";
import { relativeTo } from "../files/paths.ts";
import { realPath, type Workspace } from "../files/workspace.ts";

/** Their arguments are text, or need not lead anywhere. */
const TAKES_TEXT = new Set(["echo", "printf", "ln"]);
const PRIVATE = /^\/(?:dev\/(?:null|zero|urandom|stdin)$|tmp(?:\/|$))/;

/**
 * Refuses a line that names a path which the rules forbid, and says why. This is for the model's sake: the sandbox
 * enforces the same rules on whatever a program opens, but all that it can answer is an errno.
 */
export function checkPaths(statements: Statement[], workspace: Workspace): void {
  let cwd = workspace.root;

  function check(given: string, use: "name" | "read" | "write"): void {
    const absolute = resolve(cwd, given);
    const refuse = (why = "") => new ToolError("NOT_AUTHORIZED", `${given} ${why}.`);
    const isPrivate = PRIVATE.test(absolute) && (given.startsWith("/") || !relativeTo(workspace.root, cwd));
    if (!relativeTo(workspace.root, absolute)) {
      // An argument such as /hello or /usr/include may be no path at all, or one that the sandbox shows.
      if (isPrivate || (use === "name" && !given.startsWith(".."))) return;
      throw refuse("is outside the workspace. Use a relative path, like notes.txt");
    }
    // A link that leads outside is left to the sandbox: a virtual environment's python is one.
    const path = relativeTo(workspace.root, realPath(absolute));
    if (!path) return;
    const { read, write, why } = workspace.locate(path).access;
    if (use === "write" && write !== "yes") throw refuse(write === "ask" ? `${why}. Use write_file` : why);
    if (use !== "write" && !read && existsSync(absolute)) throw refuse(why);
  }

  for (const { words, redirects } of commandsOf(statements)) {
    for (const redirect of redirects) {
      if (!("open" in redirect)) continue;
      const path = literalOf(redirect.path);
      if (path) check(path, redirect.open === "r" ? "read" : "write");
    }
    const [program = "", ...args] = words.map(literalOf);
    if (program === "cd") {
      if (args.length > 0 && args[0] === undefined) return;
      check(args[0] ?? workspace.root, "read");
      cwd = resolve(cwd, args[0] ?? workspace.root);
    } else if (!TAKES_TEXT.has(program)) {
      for (const arg of args) if (arg && arg.length < 1000) check(arg, "name");
    }
  }
}
