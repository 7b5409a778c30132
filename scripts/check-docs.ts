// Checks that the manual's relative links resolve, and that its TypeScript and the examples compile.
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { node, root } from "./set-up.ts";

const CODE_BLOCK = /^ *```(\w*)\n([\s\S]*?)^ *```$/gm;
const RELATIVE_LINK = /(?:\]\(|\b(?:src|href)=")(?!\w+:)([^)"#\s]*)(?:#([^)"\s]+))?/g;

const pages = globSync(["*.md", "docs/**/*.md"], { cwd: root }).map((path) => join(root, path));
const proseOf = (page: string) => readFileSync(page, "utf8").replace(CODE_BLOCK, "");

function anchorsOf(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(page: string): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(RELATIVE_LINK)].flatMap(([, path = "", anchor]) => {
    const target = path ? join(dirname(page), decodeURI(path)) : page;
    const resolves = existsSync(target) && (!anchor || !target.endsWith(".md") || anchorsOf(target).includes(anchor));
    return resolves ? [] : `${relative(root, page)}: the link to ${path}${anchor ? `#${anchor}` : ""} leads nowhere`;
  });
}

/** Each snippet becomes a module that keeps its line numbers, so that an error points into the page. */
function extractSnippets(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const page of pages) {
    const text = readFileSync(page, "utf8");
    for (const { 1: language = "", 2: code, index } of text.matchAll(CODE_BLOCK)) {
      if (!/^(?:ts|typescript)$/.test(language)) continue;
      const line = text.slice(0, index).split("\n").length;
      writeFileSync(join(folder, `${basename(page)}-${line}.ts`), "\n".repeat(line) + code);
    }
  }
}

const faults = pages.flatMap(brokenLinks);
console.log(faults.join("\n") || "Every link resolves.");
process.exitCode = faults.length ? 1 : 0;

extractSnippets(join(root, ".cache/snippets"));
node("node_modules/typescript/bin/tsc", "--project", "scripts/snippets");
console.log("Every snippet compiles.");
