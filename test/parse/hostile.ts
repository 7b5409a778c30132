const OPEN_STRING = '<tool_call>{"name": "shell", "arguments": {"line": "';
const OPEN_VALUE = "<tool_call>\n<function=shell>\n<parameter=line>\n";

/** Replies made to be slow: a start, and a piece to repeat after it. */
const HOSTILE = {
  prose: ["", "Plain words, a < b, [a link](x) and `code`.\n"],
  openers: ["", "<tool_call>"],
  "common openers": ["", "<json>\n"],
  "missing commas": ["<|tool_call>call:shell{", 'a:<|"|>x<|"|>'],
  "half markers": ["", "<tool_cal<|[TOOL_ to="],
  "blank space": ["<tool_call>", " \n"],
  braces: ["", "{\n"],
  brackets: ["[TOOL_CALLS]", "["],
  backticks: ["", "```json\n`"],
  "open JSON": ["", '{"name": "a", "b": "c\n'],
  "inner quotes": [OPEN_STRING, '"a", '],
  "near ends": [OPEN_STRING, '"}"'],
  backslashes: [OPEN_STRING, "\\"],
  "bare keys": ['<tool_call>{"name": "shell"', ", a: 1"],
  "surplus brackets": [`${OPEN_STRING}ls"}}`, "}]"],
  "inner closers": [OPEN_VALUE, "</parameter>x</function>"],
  "nested samples": [OPEN_VALUE, "<function=a><parameter=b>"],
  "broken mentions": ["", 'See <tool_call>{"a": "b"c</tool_call> too. '],
  drafts: ["<think>", '<tool_call>{"name": "ping"}</tool_call> No. <tool_call>{"a": "'],
  "reasoning blocks": ["", "<think>a</think>b\n"],
  "bare strings": ["call:shell{line:", "a, {b} "],
  calls: ["", '<tool_call>{"name": "ping"}</tool_call> and\n'],
};

export function hostileReplies(length: number): [string, string][] {
  return Object.entries(HOSTILE).map(([name, [start, piece]]) => [name, start + piece.repeat(length / piece.length)]);
}
