import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { ToolError } from "../../src/protocol/errors.ts";
import { Task } from "../../src/sandbox/commands/runner/task.ts";
import { expand } from "../../src/sandbox/commands/runner/words.ts";
import { commandsOf, parseLine } from "../../src/shell/parse-line.ts";
import { writeFiles } from "../support/sandbox.ts";

const FILES = ["a", "b.txt", "B.txt", "a b.txt", ".hidden", "é1", "[a]", "d/a", "d/.x", "d/e/b.txt", "-", "!"];
const directory = mkdtempSync(join(realpathSync(tmpdir()), "callwright-"));
const cwd = join(directory, "parent/workspace");
const env = { PATH: process.env.PATH, HOME: "/home/a b", LANG: "C.UTF-8", S: " x  y ", G: "*.txt", E: "" };
writeFiles(cwd, Object.fromEntries(FILES.map((name) => [name, `${name}\n`])));
symlinkSync("d/e", join(cwd, "link"));
afterAll(() => rmSync(directory, { recursive: true }));

function runWithBash(line) {
  const { stdout, status } = spawnSync("bash", ["--norc", "-s"], { cwd, env, input: line, encoding: "utf8" });
  return { stdout, status };
}

async function runWithInterpreter(line) {
  const outputPath = join(directory, "output");
  const outputFd = openSync(outputPath, "w");
  const task = new Task({ outputFd, say() {} }, { cwd, env: new Map(Object.entries(env)), status: 0 });
  for (const statement of parseLine(line)) await task.run(statement);
  closeSync(outputFd);
  return { stdout: readFileSync(outputPath, "utf8"), status: task.shell.status };
}

test.each([
  'export A=1 B="x y"; export C=$B/$A; printenv C',
  "A=1 B=$A printenv B; echo A=$A",
  'FLAGS="-n 1"; head $FLAGS a',
  'printf \'<%s>\' $E $S "$S" a$S"" $G "$G" $UNSET \'\' ""',
  "printf '<%s>' {,a} x{,a} ~ ~/a '~' a~ HEAD~1 --dir=~/a",
  "printf '<%s>' */ */a d/* d/.* ./*.txt d/../*.txt d*//a ../w*/a [!a].txt [[:upper:]]* ?1 '[a]'* none*",
  "A=1; echo $A; printenv A; export A=$A; printenv A; A=2; printenv A; E=3; printenv E",
  "cat < é*; cat < *.txt; echo $?; cat < $S; echo $?; echo a > $UNSET",
  "cd link && pwd && pwd -P && cd .. && echo $PWD; cd *.txt",
  ": > /dev/null && echo ok",
  "false; echo $?; false | true; echo $?; true && false || echo fallback",
  'cat <<EOF\na \\$b \\\\ \\c "q" ~ *\nEOF',
  "cat <<-'EOF'\n\ta $b\n\tEOF",
  "cat <<< $S; cat <<< *.txt",
  "echo -e 'a\\tb\\x41\\0101'; echo -n a; echo 'a\\n'; printf '%5s|%d%%\\n' a 1",
])("%s gives bash's result", async (line) => {
  expect(await runWithInterpreter(line)).toEqual(runWithBash(line));
});

test.each([
  ["export $(cat .env.example | xargs) && echo PORT=$PORT", /export NAME=value/],
  ...['export "A=1"', "export -n A", "export", "export $S", "A=1 export B=2", "declare -x A=1"].map((line) => [
    line,
    /export NAME=value/,
  ]),
  ["export A=1 B=$A", /one export for each/],
  ...["echo $RANDOM", 'echo "$UID"', "IFS=, echo", "echo $OLDPWD"].map((line) => [line, /shell variable/]),
  ...["ls ~root", "ls ~+", "PATH=a:~/bin ls", "make PREFIX=~/a"].map((line) => [line, /\$HOME/]),
  ...["cd", "cd -", "cd -P d", "cd a b"].map((line) => [line, /cd DIRECTORY/]),
  ...["umask 077; touch a", "shopt -s dotglob; ls *", "ulimit -n 5"].map((line) => [line, /Leave it out/]),
  ...["kill -0 %1", "kill -STOP %1", "kill %1 42"].map((line) => [line, /kill %1 on its own/]),
  ...["printf -v A x", "printf %q a", "echo -e '\\u00e9'", "echo $'\\xff'"].map((line) => [line, /printf/]),
  ["rm **/*.txt", /Use find/],
  ["test -v A", /test -n/],
  ["cat < /dev/stdin", /redirect/],
  ["echo $A{b,c}", /each word/],
])("%s is refused", (line, advice) => expect(() => parseLine(line)).toThrow(advice));

test("a generated word expands as in bash, or is refused", async () => {
  const fragments = String.raw`a b d .txt . .. / * ? [ ] [a-b] [!a] [^.] ! - { } , {a,b} {,d} ~ = : # $ \ \* \$ "" ''
    '*' "a" '[' "$S" "$E" $S $E $G $'\t' "\a" "~" é`.split(/\s+/);
  const wordArbitrary = fc.array(fc.constantFrom(...fragments), { minLength: 1, maxLength: 5 });
  const shell = { cwd, env: new Map(Object.entries(env)), status: 0 };
  const cases = (await fc.sample(wordArbitrary, { seed: 1, numRuns: 3000 })).flatMap((parts) => {
    const line = `printf '<%s>' start ${parts.join("")} end`;
    // The root directory has entries that come and go.
    if (/^(?:\{,d\}|""|''|"?\$[SE]"?)*\\?\//.test(parts.join("")) || /\$[SE]"?\\?\/|\.\..*\.\./.test(line)) return [];
    try {
      const args = commandsOf(parseLine(line))[0]
        .words.slice(2)
        .flatMap((word) => expand(word, shell));
      return [{ line, output: args.map((arg) => `<${arg}>`).join("") }];
    } catch (error) {
      expect(error).toBeInstanceOf(ToolError);
      return [];
    }
  });
  const script = cases.map(({ line }) => `eval '${line.replaceAll("'", "'\\''")}'; echo`).join("\n");
  const expectedOutputs = runWithBash(script).stdout.split("\n");
  const differences = cases
    .map((result, index) => ({ ...result, expected: expectedOutputs[index] }))
    .filter(({ output, expected }) => output !== expected);
  expect(differences).toEqual([]);
  expect(cases.length).toBeGreaterThan(2000);
});
