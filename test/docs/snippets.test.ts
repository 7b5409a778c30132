// The manual's command lines and settings, through the product's own readers. `npm run check` compiles its TypeScript.
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { program } from "../../src/cli/commands.ts";
import { parseAgentFile } from "../../src/config/agent-file.ts";
import { parseDataFile } from "../../src/config/data-file.ts";
import { parseMcpFile } from "../../src/config/mcp-file.ts";
import { withNamesChecked } from "../../src/evals/cases/case-schema.ts";
import { parseLine } from "../../src/shell/parse-line.ts";
import { ROOT } from "../support/cli.ts";

const pages = globSync(["*.md", "docs/*.md"], { cwd: ROOT }).map((page) => [
  page,
  readFileSync(join(ROOT, page), "utf8"),
]);

const blocksIn = (language) =>
  pages.flatMap(([page, text]) =>
    Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms")), ([, code]) => [page, code]),
  );

const commandLines = blocksIn("sh").flatMap(([page, code]) =>
  parseLine(code)
    .flatMap(({ pipelines }) => pipelines.flatMap(({ commands }) => commands))
    .map(({ words }) => words.map((pieces) => pieces.map(({ text, glob }) => text ?? glob ?? "").join("")))
    .map((words) => [page, words.join(" ").startsWith("npm start -- ") ? ["callwright", ...words.slice(3)] : words]),
);

const allCommands = (command) => [command, ...command.commands.flatMap(allCommands)];
const leaves = allCommands(program).filter(({ commands }) => !commands.length);

test.each(commandLines.filter(([, [name]]) => name === "callwright"))("%s: %j is understood", async (_, words) => {
  let reached = 0;
  for (const command of leaves) command.action(() => void reached++);
  await program.parseAsync(words.slice(1), { from: "user" });
  expect(reached).toBe(1);
});

test("each npm script and each benchmark that the manual names exists", () => {
  const named = (pattern) => pages.flatMap(([, text]) => Array.from(text.matchAll(pattern), ([, name]) => name));
  expect(named(/npm run ([\w:]+)/g).filter((script) => !(script in manifest.scripts))).toEqual([]);
  expect(named(/node (bench\/[\w/-]+\.ts)/g).filter((path) => !globSync(path, { cwd: ROOT }).length)).toEqual([]);
});

test("the manual names every command and flag", () => {
  const manual = pages.map(([, text]) => text).join("\n");
  const words = leaves.flatMap((command) => [command.name(), ...command.options.map(({ long }) => long)]);
  expect(words.filter((word) => !new RegExp(`${word}(?![\\w-])`).test(manual))).toEqual([]);
});

test.each(blocksIn("yaml"))("%s: its YAML is a valid profile or case file", (path, text) => {
  const isCases = basename(path) === "eval.md";
  const read = isCases ? parseDataFile({ path, text }, withNamesChecked([])) : parseAgentFile({ path, text }, "a");
  expect(Object.keys(read)).not.toEqual([]);
});

test.each(blocksIn("json"))("%s: its JSON is valid", (path, text) => {
  const data = JSON.parse(text);
  expect(data.mcpServers ? { mcpServers: parseMcpFile({ path, text }) } : data).toEqual(data);
});
