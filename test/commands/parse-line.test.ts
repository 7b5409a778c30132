import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ToolError } from "../../src/protocol/errors.ts";
import { patternsOf } from "../../src/sandbox/commands/programs.ts";
import { commandsOf, parseLine } from "../../src/shell/parse-line.ts";
import { literalOf, spell } from "../../src/shell/parse-words.ts";

const argvOf = (line) => commandsOf(parseLine(line)).map(({ words }) => words.map(literalOf));

test.for([
  [`a 'b c' "d\\"e" f\\ g "" $'h\\n'`, [["a", "b c", 'd"e', "f g", "", "h\n"]]],
  ["a\r\nb # note", [["a"], ["b"]]],
  ["mkdir -p src/{a,b}", [["mkdir", "-p", "src/a", "src/b"]]],
  ["find . -exec rm {} \\;", [["find", ".", "-exec", "rm", "{}", ";"]]],
  ["make CC=gcc all", [["make", "CC=gcc", "all"]]],
])("%s", ([line, expected]) => expect(argvOf(line)).toEqual(expected));

test.for([
  ["", /empty/],
  ["echo $(date)", /Run that command first/],
  ["for f in *; do echo $f; done", /write a script file/],
  ["source .venv/bin/activate", /\.venv\/bin\/python/],
  ["cat > a <<EOF\ntext", /no closing line EOF/],
  ["cat > a <<EOF\n$name\nEOF", /<<'EOF'/],
  ["a 3> b", /2>&1/],
  ["echo 'open", /Syntax error/],
  [`echo ${"{a,b}".repeat(30)}`, /too many words/],
])("%s is refused, with what to write", ([line, advice]) => expect(() => parseLine(line)).toThrow(advice));

test.for([
  ["git status -s | head -3 > out", ["git status …", "head …", "> out"]],
  ["git -c core.pager=x status", ["git -c core.pager=x status"]],
  ["python3 'a b.py' 2> /dev/null", ["python3 'a b.py'"]],
  ["go test -v -count=1 ./...", ["go test …"]],
  ["go build -toolexec=./tool .", ["go build -toolexec=./tool ."]],
  ["npm test --script-shell ./tool", ["npm test --script-shell ./tool"]],
  ["go vet *", ["go vet *"]],
  ["cat a.py | python3", []],
])("always for %s covers %j", ([line, patterns]) => expect(patternsOf(parseLine(line))).toEqual(patterns));

test("an argument that is spelled out reads back as itself", async () => {
  const roundTrips = fc.property(fc.array(fc.string()), (args) => {
    expect(argvOf(["echo", ...args.map((text) => spell([{ text }]))].join(" "))).toEqual([["echo", ...args]]);
  });
  await fc.assert(roundTrips, { seed: 1, numRuns: 300 });
});

test("any text is parsed or refused", async () => {
  const unit = fc.constantFrom(..."a =$(){}[]<>|&;'\"`\\*~!#\n2");
  const isHandled = fc.property(fc.string({ unit }), (line) => {
    try {
      expect(parseLine(line)).not.toEqual([]);
    } catch (error) {
      expect(error).toBeInstanceOf(ToolError);
    }
  });
  await fc.assert(isHandled, { seed: 1, numRuns: 1000 });
});
