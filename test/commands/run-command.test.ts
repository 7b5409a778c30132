import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { withRelativePaths } from "../../src/tools/command-result.ts";
import { openScene } from "../support/sandbox.ts";

const scene = await openScene({ files: { "a.txt": "1\n", "b.txt": "2\n", "sub/[x].md": "3\n", ".env": "A=1" } });
afterAll(() => scene[Symbol.asyncDispose]());

test.for([
  ["false && echo no || echo $?; echo end", "1\nend"],
  ["cat *.txt | sort -r | head -1", "2"],
  ["yes | head -1", "y"],
  ["echo '*.txt' *.none ./a.* sub/'[x]'*", "*.txt *.none ./a.txt sub/[x].md"],
  ["echo a > /tmp/f; echo b >> /tmp/f; wc -l < /tmp/f", "2"],
  ["sh -c 'echo out; echo err > /dev/stderr' 2>&1 > /dev/null | tr a-z A-Z", "ERR"],
  ['A="x y"; export B=$A; C=1 printenv B C; echo "[$C]"', "x y\n1\n[]"],
  ["cat <<'END'\n$a `b`\nEND\ncat <<< here", "$a `b`\nhere"],
  ["cd sub && ls", "[x].md"],
  ["cd sub | cat; A=1 | cat; echo a.* A=$A", "a.txt A="],
  ["cd sub", "cd lasts for one command line only. Write: cd sub && COMMAND"],
  ["export PORT=8080", "A variable lasts for one command line only. Write: export PORT=8080 && COMMAND"],
  ["PORT=8080 A='b c'", "A variable lasts for one command line only. Write: export NAME=value && COMMAND"],
  ["cd sub && export A=1", "A variable lasts for one command line only. Write: cd sub && export A=1 && COMMAND"],
  ["PORT=8080 true", "Done, with no output."],
  ["cat", "Done, with no output."],
  ["printf '10%%\\r\\033[1mdone\\033[0m'", "done"],
  ["sh -c 'echo why; exit 3'", "TOOL_FAILED: The command failed with exit code 3.\nwhy"],
  ["nosuch", "TOOL_FAILED: The command failed with exit code 127.\nnosuch: command not found"],
  ["cd nowhere && ls", "TOOL_FAILED: The command failed with exit code 1.\ncd: no folder nowhere"],
  ["cat .env", "NOT_AUTHORIZED: .env may hold secrets, so agents cannot read it."],
  ["sh -c 'sleep 100 &'", "Processes that it left were ended. Use & to keep one."],
  ["wait %7", "NOT_FOUND: There is no such job. Running: none."],
])("%s", async ([command, result]) => expect(await scene.run(command)).toBe(result));

test("long output reaches the model as its head and tail, and people as it comes", async () => {
  const start = scene.events.length;
  expect(await scene.run("seq 10000")).toMatch(/^1\n2\n.{1000,1300}characters left out.{1700,1900}\n10000$/s);
  const live = scene.events.slice(start).flatMap((event) => (event.type === "output.delta" ? event.text : []));
  expect(live.join("").split("\n")).toHaveLength(10_001);
});

test("cancelling ends the whole process tree", async () => {
  const controller = new AbortController();
  const onEvent = ({ type }) => type === "output.delta" && controller.abort();
  const command = "sh -c 'setsid sleep 654 & echo started; sleep 654'";
  const { stop } = await scene.play([["run_command", { command }]], { signal: controller.signal, onEvent });
  expect(stop.why).toBe("cancelled");
  expect(await scene.run("cat /proc/[0-9]*/cmdline")).not.toContain("654");
});

test("a narrow tool fills its slots, and drops one that is not given", async () => {
  const properties = { files: { type: "array", items: { type: "string" } }, flag: { enum: ["-r"] } };
  const argv = ["sort", "-o", "sorted", "{flag}", "{files}"];
  const declared = [{ name: "sort", description: "Sort.", argv, parameters: { type: "object", properties } }];
  await using narrow = await openScene({ files: { "a b": "1\n", c: "2\n" }, declared, permissions: { programs: [] } });
  const sorted = () => readFileSync(join(narrow.root, "sorted"), "utf8");

  await narrow.play([["sort", { files: ["a b", "c"] }]]);
  expect(sorted()).toBe("1\n2\n");
  await narrow.play([["sort", { files: ["a b", "c"], flag: "-r" }]]);
  expect(sorted()).toBe("2\n1\n");
});

test.for([[["{a}"]], [["ls", "{b}"]], [["ls", "--x={a}"]]])(
  "a narrow tool with the argv %j is refused",
  async ([argv]) => {
    const parameters = { type: "object", properties: { a: { type: "string" } } };
    await expect(openScene({ declared: [{ name: "t", description: "", argv, parameters }] })).rejects.toThrow(/argv/);
  },
);

test("a crash shows the lines of the user's own program, and none of Node's", async () => {
  await using scene = await openScene({ files: { "my lib/a.mjs": "function total() {\n  null.sum;\n}\ntotal();\n" } });
  const result = await scene.run("node 'my lib/a.mjs'");
  expect(result).toMatch(/at total \(my(?: |%20)lib\/a\.mjs:2:8\)/);
  expect(result).not.toContain("node:internal");
});

test("only paths that begin at the workspace are shortened", () => {
  const text = "/app/a.ts: src/app/page.ts, ../app/b, (file:///app/c.js), http://host/app/d, in /app/";
  expect(withRelativePaths(text, "/app")).toBe("a.ts: src/app/page.ts, ../app/b, (c.js), http://host/app/d, in /app/");
});
