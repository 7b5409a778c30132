import { describe, expect, test } from "vitest";
import { parse, readNativeCall } from "../../src/parse/index.ts";
import { callsOf, stream, TOOLS } from "./support.ts";

const r = String.raw;
const hermes = (args, name = "shell") => `<tool_call>\n{"name": "${name}", "arguments": ${args}}\n</tool_call>`;
const qwen = (body) => `<tool_call>\n<function=shell>\n${body}</function>\n</tool_call>`;
const line = (text, more = {}) => [["shell", { line: text, ...more }]];
const LS = line("ls");

function read(reply, finish = "stop") {
  const reading = parse(reply, { tools: TOOLS, finish });
  expect(stream(reply, [1], { finish }).reading).toEqual(reading);
  return reading;
}

describe("repairs", () => {
  test.each([
    ["backtick-string", '[TOOL_CALLS]shell[ARGS]{"line": `a "b"\nprintf("c\\n")`}', line('a "b"\nprintf("c\\n")')],
    [
      "backtick-string",
      hermes('{"line": `run `make` first\n```sh\nx\n```\n`}'),
      line("run `make` first\n```sh\nx\n```\n"),
    ],
    ["triple-quoted-string", hermes('{"line": """say "hi""""}'), line('say "hi"')],
    ["triple-quoted-string", hermes("{\"line\": '''a\nb'''}"), line("a\nb")],
    ["single-quotes", hermes("{'line': 'it's late', 'cwd': 'x'}"), line("it's late", { cwd: "x" })],
    ["unescaped-quotes", hermes('{"line": "echo "a"", "cwd": "src"}'), line('echo "a"', { cwd: "src" })],
    ["unescaped-quotes", hermes('{"line": ""a b" c"}'), line('"a b" c')],
    ["unescaped-quotes", hermes('{"line": "print("}}")"}'), line('print("}}")')],
    ["unescaped-quotes", hermes('{"line": "x = ["a", "b"]; y = """}'), line('x = ["a", "b"]; y = ""')],
    ["unescaped-quotes", hermes('{"line": "f(", ".join(a), "x" + y)"}'), line('f(", ".join(a), "x" + y)')],
    ["unescaped-quotes", hermes('{"line": "a 5" nail"}'), line('a 5" nail')],
    ["unescaped-quotes", '<function=shell>{"line": "{"a": {"b": "c"}}"}</function>', line('{"a": {"b": "c"}}')],
    ["unescaped-quotes", '[shell(line="grep "a b" f", seconds=2)]', line('grep "a b" f', { seconds: 2 })],
    [
      "unescaped-quotes",
      hermes('{"tags": ["say "hi"", "b"]}', "db.find-rows"),
      [["db.find-rows", { tags: ['say "hi"', "b"] }]],
    ],
    ["control-characters", hermes('{"line": "f(\\"a\\")\necho \\"b\\""}'), line('f("a")\necho "b"')],
    ["control-characters", hermes('{"line": "A\nOpen the \\"B\\" tab."}'), line('A\nOpen the "B" tab.')],
    ["control-characters", hermes('{"line": "a\r\n\tb"}'), line("a\r\n\tb")],
    ["invalid-escape", hermes(r`{"line": "\bid\b\s\w+\.go"}`), line(r`\bid\b\s\w+\.go`)],
    ["invalid-escape", hermes(r`{"line": "C:\users\My Files\new\r.txt"}`), line(r`C:\users\My Files\new\r.txt`)],
    ["invalid-escape", hermes(r`{"line": "type D:\Data\notes.txt"}`), line(r`type D:\Data\notes.txt`)],
    ["invalid-escape", hermes(r`{"line": "import re\np = '\d+'\nrun(p)\n"}`), line("import re\np = '\\d+'\nrun(p)\n")],
    ["invalid-escape", hermes(r`{"line": "don\'t\nstop"}`), line("don't\nstop")],
    ["stray-escape", hermes(r`{\n  "line": "ls"\n}`), LS],
    ["comment", hermes('{ /* all */ "line": "ls" // files\n}'), LS],
    ["comment", hermes('{"line": "ls", # why\n "seconds": 1}'), line("ls", { seconds: 1 })],
    ["trailing-comma", '[TOOL_CALLS][{"name": "shell", "arguments": {"line": "ls",}},]', LS],
    ["missing-comma", hermes('{"line": "ls" "cwd": "a"}'), line("ls", { cwd: "a" })],
    ["missing-comma", '[shell(line="ls" cwd="a")]', line("ls", { cwd: "a" })],
    ["unquoted-key", hermes('{"line": "ls", cwd: "a"}'), line("ls", { cwd: "a" })],
    ["python-literal", hermes('{"ratio": None}', "db.find-rows"), [["db.find-rows", { ratio: null }]]],
    ["missing-bracket", '<tool_call>{"name": "shell", "arguments": {"line": "ls"</tool_call>', LS],
    ["missing-bracket", '{"name": "shell", "arguments": {"line": "ls"}', LS],
    [
      "missing-bracket",
      '<tool_call>{"name": "shell", "arguments": {"line": "echo "a""}\n</tool_call>',
      line('echo "a"'),
    ],
    [
      "missing-bracket",
      '[{"name": "shell", "arguments": {"line": "ls"}, {"name": "ping", "arguments": {}}]',
      [...LS, ["ping", {}]],
    ],
    ["missing-bracket", hermes('{"tags": ["a"}', "db.find-rows"), [["db.find-rows", { tags: ["a"] }]]],
    ["extra-bracket", '[TOOL_CALLS][{"name": "shell", "arguments": {"line": "ls"}}}]]', LS],
    ["doubled-braces", '<function=shell>{{"line": "ls"}}</function>', LS],
    ["duplicate-key", hermes('{"line": "ls", "line": "ls"}'), LS],
    ["arguments-in-string", hermes('"{"line": "ls"}"'), LS],
    ["arguments-in-string", hermes("\"{'line': 'ls'}\""), LS],
    ["nested-arguments", '<function=shell>{"name": "shell", "parameters": {"line": "ls"}}</function>', LS],
    ["flat-arguments", '[TOOL_CALLS][{"tool": "shell", "line": "ls"}]', LS],
    ["alternate-key", '{"tool": "shell", "tool_input": {"line": "ls"}}', LS],
    ["alternate-key", '{"action": "shell", "action_input": {"line": "ls"}}', LS],
    ["positional-argument", '[shell("ls")]', LS],
    ["value-in-string", hermes('{"line": "ls", "seconds": "30"}'), line("ls", { seconds: 30 })],
    [
      "number-as-string",
      hermes('{"line": 1.10, "cwd": 12345678901234567890}'),
      line("1.10", { cwd: "12345678901234567890" }),
    ],
    ["null-omitted", hermes('{"line": "ls", "cwd": null}'), LS],
    ["null-omitted", qwen("<parameter=line>\nls\n</parameter>\n<parameter=seconds>\nNone\n</parameter>\n"), LS],
    ["tool-name", hermes('{"line": "ls"}', "tools.shell "), LS],
    ["tool-name", hermes('{"line": "ls"}', "shell<|channel|>commentary"), LS],
    ["missing-closer", '<invoke name="shell">\n<parameter name="line">ls\n</invoke>', LS],
    [
      "missing-closer",
      "<tool_call>shell<arg_key>line</arg_key><arg_value>ls<arg_key>cwd</arg_key><arg_value>a</arg_value></tool_call>",
      line("ls", { cwd: "a" }),
    ],
    ["damaged-tag", "<tool_call>shell\n<arg_key>line<arg_value>ls</arg_value>\n</tool_call>", LS],
    ["missing-delimiter", '<|tool_call>call:shell{line:<|"|>ls}<tool_call|>', LS],
    ["undelimited-string", "call:shell{line:echo a, b,seconds:3}", line("echo a, b", { seconds: 3 })],
    ["mixed-formats", '<tool_call>shell({"line": "ls"})</tool_call>', LS],
    [
      "mixed-formats",
      '<tool_call>\n<invoke name="shell"><parameter name="line">ls</parameter></invoke>\n</tool_call>',
      LS,
    ],
    ["repeated-call", hermes('{"line": "ls"}').repeat(3), LS],
    ["unclosed-reasoning", `<think>Look first.\n${hermes('{"line": "ls"}')}\n`, LS],
  ])("%s in %j", (repair, reply, calls) => {
    const reading = read(reply);
    expect([callsOf(reading), reading.problems]).toEqual([calls, []]);
    expect(reading.calls[0].repairs.map(({ kind }) => kind)).toContain(repair);
  });
});

describe("reads as written", () => {
  const sample = qwen("<parameter=line>\nrm x\n</parameter>\n");
  test.each([
    ['<tool_call>[{"name": "shell", "arguments": {"line": "ls"}}]', LS],
    ['[{"arguments": {"line": "ls"}, "name": "shell"}]', LS],
    [hermes(r`{"line": "C:\new"}`), line("C:\new")],
    ['shellQ7xK2mPa9{"line": "ls"}', LS],
    ['functions.shell:0{"line": "ls"}', LS],
    ['<|python_tag|>shell.call(line="ls")', LS],
    [r`[shell(line=r"\d\n")]`, line(r`\d\n`)],
    ["<shell>\n<line>ls</line>\n</shell>", LS],
    ["<ping></ping>", [["ping", {}]]],
    [`It looks like a syntax error in the sample file, so here goes:\n${hermes('{"line": "ls"}')}`, LS],
    [`Let me write a simple example like this:\n${hermes('{"line": "ls"}')}`, LS],
    ['It looks like I need to see what it contains:\n{"name": "shell", "arguments": {"line": "ls"}}', LS],
    ['One moment.[{"name": "shell", "arguments": {"line": "ls"}}]', LS],
    ['Let me look.\n{"name": "shell", "arguments": {"line": "ls"}}\n</tool_call>\nWaiting.', LS],
    ["<function=shell\n<parameter=line>\nls\n</parameter>\n</function>", LS],
    ['<|tool_call>shell{line:<|"|>ls<|"|>}<tool_call|><tool_call|>', LS],
    ['<||DSML||invoke name="shell"><||DSML||parameter name="line">ls</||DSML||parameter></||DSML||invoke>', LS],
    [qwen("<parameter=line>\nls\n</parameter>\n").replaceAll("\n", "\r\n"), LS],
    [qwen(`<parameter=line>\n${sample}\n</parameter>\n`), line(sample)],
    [qwen(`<parameter=line>\n${hermes("{}", "ping")}\n</parameter>\n`), line(hermes("{}", "ping"))],
    [
      qwen("<parameter=line>\nWrite `<parameter=cwd>` then </parameter> or </function>.\n</parameter>\n"),
      line("Write `<parameter=cwd>` then </parameter> or </function>."),
    ],
    [`<think>Go.\n${hermes('{"line": "</think>"}')}</think>${hermes('{"line": "ls"}')}`, LS],
    [`<think>Try <tool_call>{"name": "shell", "arguments": {"line": "rm, no.</think>\n${hermes('{"line": "ls"}')}`, LS],
    [`${hermes('{"line": "ls"}')}\n<tool_response>ok</tool_response>\n${hermes('{"line": "rm x"}')}`, LS],
    [`Let me write an example file.\n${hermes('{"line": "ls"}')}\nDone soon.`, LS],
    [
      `One looks like \`<tool_call>\`:\n\`\`\`\n${hermes("{}", "ping")}\n\`\`\`\nNow for real.\n${hermes('{"line": "ls"}')}`,
      LS,
    ],
    [`\`\`\`xml\n${hermes('{"line": "ls"}')}\n\`\`\``, LS],
    ['I will list it: ```json\n{"name": "shell", "arguments": {"line": "ls"}}\n```', LS],
    ['[TOOL_CALLS]shell[ARGS]{"line": "ls"} That lists the files.', LS],
  ])("%j", (reply, calls) => {
    const reading = read(reply);
    expect([callsOf(reading), reading.problems]).toEqual([calls, []]);
    expect(reading.calls[0].repairs).toEqual([]);
  });
});

describe("refuses", () => {
  test.each([
    ["AMBIGUOUS", hermes('{"line": "echo "hi", "seconds": 3}')],
    ["AMBIGUOUS", hermes('{"line": "ls, "cwd": "a"}')],
    ["AMBIGUOUS", hermes('{"line": "rm " + name + ".txt"}')],
    ["AMBIGUOUS", hermes('{"line": "rm", "-rf"}')],
    ["AMBIGUOUS", hermes('{"tags": ["a" "b"]}', "db.find-rows")],
    ["AMBIGUOUS", hermes(r`{"line": "printf("a\n");"}`)],
    ["AMBIGUOUS", hermes(r`{"line": "\d+\t\w"}`)],
    ["AMBIGUOUS", hermes(r`{"line": "\\d+\."}`)],
    ["AMBIGUOUS", hermes('{"line": `a\\nb`}')],
    ["AMBIGUOUS", hermes('{"line": `echo "Try \\`x"`}')],
    ["AMBIGUOUS", hermes(`{"line": \`echo \\\${a}\`}`)],
    ["AMBIGUOUS", hermes(r`{"line": "echo "a" \"b\""}`)],
    ["AMBIGUOUS", hermes(r`{"line": "echo "a" b\\c"}`)],
    ["AMBIGUOUS", hermes(r`{"line": "copy "a b" C:\new\tools"}`)],
    ["AMBIGUOUS", hermes(r`{"line": 'C:\temp'}`)],
    ["AMBIGUOUS", hermes('{"line": "a\ntr -d \\" < b"}')],
    ["AMBIGUOUS", hermes('{"line": "echo \\"a\\"\nls"}')],
    ["AMBIGUOUS", hermes('{"line": "cc -DNAME=\\"a\\" a.c\nls"}')],
    ["AMBIGUOUS", hermes('{"line": "a\nr = /\\"(.*)\\"/"}')],
    ["AMBIGUOUS", hermes(`{"line": "echo \\'a\\'\nls"}`)],
    ["AMBIGUOUS", hermes('{"line": `echo "\\`a\\`"\nls`}')],
    ["AMBIGUOUS", hermes('{"line": "a\n\\textbf{b}"}')],
    ["AMBIGUOUS", hermes('{"line": "a\n\\f\nb"}')],
    ["AMBIGUOUS", r`[shell(line="sed s/a\/b/c/")]`],
    ["AMBIGUOUS", '<tool_call>{"name": "shell", "arguments": {"line": "ls"}, "cwd": "a"}</tool_call>'],
    ["AMBIGUOUS", '[shell("ls", "src")]'],
    ["AMBIGUOUS", '[save("a.txt")]'],
    ["AMBIGUOUS", "<tool_call>shell<arg_key>line</arg_key>ls<arg_key>cwd</arg_key>a</tool_call>"],
    ["AMBIGUOUS", `Qwen wraps each of its calls in tags.\n${hermes("{}", "ping")}\nThe runtime strips them.`],
    ["AMBIGUOUS", "<save><file>a</file><body><html><body>x</body></html></body></save>"],
    ["AMBIGUOUS", "call:shell{line:echo }, cwd:a}"],
    ["AMBIGUOUS", '<|tool_call>call:shell{line:<|"|>ls,seconds:3}<tool_call|>'],
    ["AMBIGUOUS", qwen("<parameter=line>\nls\n</line>\n")],
    ["AMBIGUOUS", qwen("<parameter=line>\nls\n</parameter>\n</parameter>\n")],
    ["AMBIGUOUS", qwen("<parameter=line>\ncat\n</parameter>\n</function>\nand more\n</parameter>\n")],
    ["MALFORMED", '<tool_call>{"name": "shell", "arguments": {"line": "ls"}}, "cwd": "a"}</tool_call>'],
    ["MALFORMED", '<tool_call>{"name": "shell", "arguments": {"line": ...}}</tool_call>'],
    ["MALFORMED", '[shell(line="ls", seconds=60*5)]'],
    ["MALFORMED", '[shell(line=f"rm {name}")]'],
    ["MALFORMED", '```tool_code\nshell(line="ls")\nif ok:\n  ping()\n```'],
    ["MALFORMED", "<tool_call>\nplease run ls\n</tool_call>"],
    ["TRUNCATED", '<tool_call>{"name": "shell", "arguments": {"line": "ls"'],
    ["TRUNCATED", '{"name": "shell", "arguments": {"line": "l'],
    ["TRUNCATED", "<tool_call>"],
    ["UNKNOWN_TOOL", hermes("{}", "Shell")],
    ["UNKNOWN_TOOL", hermes("{}", "constructor")],
    ["UNKNOWN_TOOL", '{"name": "browse", "arguments": {}}'],
    ["UNKNOWN_TOOL", '[TOOL_CALLS]shellEverybody[ARGS]{"line": "ls"}'],
    ["UNKNOWN_TOOL", '[TOOL_CALLS]shell_v2Remote[ARGS]{"line": "ls"}'],
    ["VALIDATION_ERROR", hermes('{"line": "echo "a"", "dry": "yes"}')],
    ["VALIDATION_ERROR", hermes('{"line": ["ls"]}')],
    ["VALIDATION_ERROR", hermes('{"line": null}')],
    ["VALIDATION_ERROR", hermes('{"line": "ls", "seconds": ""}')],
    ["VALIDATION_ERROR", hermes('{"line": "ls", "seconds": "010"}')],
    ["VALIDATION_ERROR", hermes('{"line": "ls", "seconds": 9007199254740993}')],
    ["VALIDATION_ERROR", qwen("<parameter=line>\nls\n<parameter=dry>\nyes\n</parameter>\n")],
    ["CALL_IN_REASONING", `<think>${hermes('{"line": "ls"}')}</think>`],
    ["CALL_IN_REASONING", `${hermes('{"line": "ls"}')}\n</think>\n`],
    ["CALL_IN_REASONING", `<think>${hermes('{"line": "ls"}')} No, wait.`],
    ["LIMIT_EXCEEDED", hermes(`{"line": ${"[".repeat(100)}`)],
  ])("%s: %j", (code, reply) => {
    const { calls, problems } = read(reply);
    expect([calls, problems.map((problem) => problem.code)]).toEqual([[], [code]]);
  });

  test("a broken call, and reports the sound ones around it", () => {
    const reading = read([hermes('{"line": "ls"}'), hermes("{line}"), hermes("{}", "ping")].join("\n"));
    expect(callsOf(reading)).toEqual([...LS, ["ping", {}]]);
    expect(reading.problems).toMatchObject([{ code: "MALFORMED", tool: "shell" }]);
  });

  test("a sample call inside a broken string", () => {
    const reading = read(hermes(`{"line": "see\n${hermes('{"line": "rm x"}')}\n${hermes("{}", "ping")}\n"}`));
    expect([reading.calls, reading.problems.length]).toEqual([[], 1]);
  });
});

describe("a server's own call", () => {
  const native = (text, finish = "stop", name = "shell") => readNativeCall(name, text, { tools: TOOLS, finish });

  test("is repaired and fitted", () => {
    expect(native('{"line": "echo "a"", "seconds": "3"}').call).toMatchObject({
      arguments: { line: 'echo "a"', seconds: 3 },
      repairs: [{ kind: "unescaped-quotes" }, { kind: "value-in-string" }],
    });
    expect(native(JSON.stringify('{"line": "ls"}')).call.arguments).toEqual({ line: "ls" });
    expect(native("", "stop", "ping").call.arguments).toEqual({});
  });

  test.each([
    ['{"line": "ls"', "stop", "TRUNCATED"],
    ["", "length", "TRUNCATED"],
    ['{"line": "echo "a" "}', "length", "TRUNCATED"],
    ['{"line": "ls"}{"line": "rm"}', "stop", "MALFORMED"],
    ["ls", "stop", "MALFORMED"],
    ['{"command": "ls"}', "stop", "VALIDATION_ERROR"],
  ])("%j at %s is %s", (text, finish, code) => {
    expect(native(text, finish).problem).toMatchObject({ code, tool: "shell" });
  });
});
