import { type Format, pattern, type Tags } from "./format.ts";

const NAME = /([\w.-]{1,128})/;
/** Inside a tag, a name can be nearly anything. */
const TAG_NAME = /([^\s<>"'{}]{1,128})/;
const QUOTED_NAME = /["']?(?:<\|message\|>)?([^<>"'\n]{1,128})(?:<\|message\|>)?["']?/;

/** Tags that models put around a call when they forget their own. */
const OTHER_TAG = /tools?|functions?|(?:tool|function)-?calls?|call|action|invoke|response|json|xml/;

const PYTHON_CALL = pattern`(?:print\()?${NAME}(?=\()`;
const GEMMA_CALL = /(?:call)?: ?([\w.:-]{1,128}) ?(?=[{(])/;

const DSML = /\s?[｜|‖]{1,2} ?DSML ?[｜|‖]{1,2} ?/;
const deepseek = (words: string) => new RegExp(`<[｜|]tool[▁_ ]${words.replace(" ", "[▁_ ]")}[｜|]>`);
const DEEPSEEK = {
  open: deepseek("calls begin"),
  close: pattern`${deepseek("calls? end")}`,
  distinctHead: true,
};

const KIMI_K3 = {
  name: "kimi-k3",
  open: "<|open|>tools<|sep|>",
  close: /<\|close\|>(?:tools|json)<\|sep\|>/,
  distinctHead: true,
};
const KIMI_K3_CALL = /<\|open\|>call tool="([^"]{1,128})"(?: index="\d+")?<\|sep\|>/;

const MINIMAX_PREFIX = "]<]minimax[>[";

const HARMONY_CHANNEL = /<\|channel\|>\w{1,20}/;
const HARMONY_FILLER = pattern`(?: |${HARMONY_CHANNEL}|<\|constrain\|>|json|code){0,8}`;

const FUNCTION_TAG = pattern`<function=["']?${TAG_NAME}["']?(?:>|(?=\s*<parameter=))`;
const PARAMETER_TAGS: Tags = {
  parameter: /<parameter=["']?([^<>"'\n]{1,128})["']?>/,
  damagedParameter: pattern`<parameter name=${QUOTED_NAME}>`,
  fragment: /<parameter[= ]/,
  valueEnd: "</parameter>",
  callEnd: "</function>",
};

function invokeTags(namespace: string | RegExp): Pick<Format, "head" | "distinctHead" | "values"> {
  return {
    head: pattern`<${namespace}invoke name=${QUOTED_NAME}>`,
    distinctHead: true,
    values: {
      parameter: pattern`<${namespace}parameter name=${QUOTED_NAME}(?: string="(true|false)")?>`,
      valueEnd: pattern`</${namespace}parameter>`,
      callEnd: pattern`</${namespace}invoke>`,
    },
  };
}

/** Where two entries fit the same text, the earlier one reads it. */
export const FORMATS: readonly Format[] = [
  // JSON that holds the name.
  { name: "hermes", open: "<tool_call>", close: "</tool_call>" },
  { name: "mistral-array", open: /\[(?:TOOL_CALLS|tool_calls)\]/, close: /\[\/(?:TOOL_CALLS|tool_calls)\]/ },
  { name: "functools", open: /functools(?= ?\[\s*\{)/ },
  { name: "phi4-tool-call", open: "<|tool_call|>", close: "<|/tool_call|>" },
  { name: "llama-python-tag", open: "<|python_tag|>" },
  { name: "command-r", open: "<|START_ACTION|>", close: "<|END_ACTION|>" },
  { name: "command-r-action", open: /Action:(?=\s*```json\s*\[)/, commonOpen: true },
  { name: "tool-calls-tag", open: /<(?:tool_calls|TOOL_?CALL)>/, close: /<\/(?:tool_calls|TOOL_?CALL)>/ },
  { name: "apertus", open: "<|tools_prefix|>", close: "<|tools_suffix|>" },
  {
    name: "function-call-tag",
    open: /<(?:function_call|tool_use|longcat_tool_call|\|function_call\|)>/,
    close: /<\/(?:function_call|tool_use|longcat_tool_call)>/,
  },
  { name: "internlm", open: "<|action_start|><|plugin|>", close: "<|action_end|>" },
  {
    name: "tool-request",
    open: /\[(?:TOOL_REQUEST|TOOL_CALL|tool_call)\]/,
    close: /\[(?:END_|\/)(?:TOOL_REQUEST|TOOL_CALL|tool_call)\]/,
  },
  { name: "other-tag", open: pattern`<${OTHER_TAG}>`, close: pattern`</${OTHER_TAG}>`, commonOpen: true },
  { name: "bare-json" },

  // Raw values between tags.
  {
    name: "llama-function-tag",
    head: pattern`<function=${TAG_NAME}>?(?=\s*\{)`,
    close: "</function>",
    distinctHead: true,
  },
  {
    name: "qwen-xml",
    open: "<tool_call>",
    head: FUNCTION_TAG,
    distinctHead: true,
    values: { ...PARAMETER_TAGS, framed: true },
  },
  {
    name: "seed-xml",
    open: "<seed:tool_call>",
    close: "</seed:tool_call>",
    head: FUNCTION_TAG,
    values: PARAMETER_TAGS,
  },
  {
    name: "glm",
    open: "<tool_call>",
    head: pattern`${NAME}(?:<tool_sep>)?(?=\s*(?:[\w-]{1,128}</arg_key>|</?arg_key>|</tool_call>))`,
    values: {
      parameter: /<arg_key>([^<>\n]{1,128})<\/arg_key>\s*<arg_value>/,
      damagedParameter: /(?:<arg_key>)?([^<>\n]{1,128})(?:(?:<\/arg_key>)?\s*<arg_value>|<\/arg_key>)/,
      fragment: /<\/?arg_key>|<arg_value>/,
      valueEnd: "</arg_value>",
      callEnd: "</tool_call>",
    },
  },
  {
    name: "minimax-m2",
    open: /<minimax:tool_call>|<function_calls>/,
    close: "</minimax:tool_call>",
    ...invokeTags(""),
  },
  {
    name: "minimax-m3",
    open: `${MINIMAX_PREFIX}<tool_call>`,
    close: `${MINIMAX_PREFIX}</tool_call>`,
    head: pattern`${MINIMAX_PREFIX}<invoke name=${QUOTED_NAME}>`,
    distinctHead: true,
    values: { prefix: MINIMAX_PREFIX },
  },
  {
    name: "dsml",
    open: pattern`<${DSML}(?:\w{1,8}_)?calls>`,
    close: pattern`</${DSML}(?:\w{1,8}_)?calls>`,
    ...invokeTags(DSML),
  },
  {
    name: "muse-atem",
    open: / ?to=[\w.-]{1,128}<\|message\|>(?=\s*<atem:)|<atem:function_calls>/,
    close: "</atem:function_calls>",
    ...invokeTags("atem:"),
  },
  {
    ...KIMI_K3,
    head: pattern`${KIMI_K3_CALL}<\|open\|>json type="object"<\|sep\|>`,
  },
  {
    ...KIMI_K3,
    head: KIMI_K3_CALL,
    values: {
      parameter: /<\|open\|>argument key="([^"]{1,128})"(?: type="(\w+)")?<\|sep\|>/,
      valueEnd: "<|close|>argument<|sep|>",
      callEnd: "<|close|>call<|sep|>",
    },
  },
  {
    name: "minicpm5",
    head: pattern`<function name=${QUOTED_NAME}>`,
    distinctHead: true,
    values: {
      parameter: pattern`<param(?:eter)? name=${QUOTED_NAME}>`,
      valueEnd: /<\/param(?:eter)?>/,
      callEnd: "</function>",
      cdata: true,
    },
  },

  // A name, then JSON.
  {
    name: "deepseek-v3",
    ...DEEPSEEK,
    head: pattern`${deepseek("call begin")}\s*function${deepseek("sep")}${TAG_NAME}\s*(?:${/```(?:json)?/})?(?=\s*\{)`,
  },
  { name: "deepseek-v31", ...DEEPSEEK, head: pattern`${deepseek("call begin")}\s*${TAG_NAME}\s*${deepseek("sep")}` },
  {
    name: "harmony",
    head: pattern`${HARMONY_CHANNEL}{0,2} ?to=${TAG_NAME}${HARMONY_FILLER}<\|message\|>`,
    close: "<|call|>",
    distinctHead: true,
  },
  {
    name: "harmony",
    head: pattern`(?:commentary|analysis)? ?to=functions\.${NAME}(?: commentary)?(?: ?json| code)? ?(?=\{)`,
    distinctHead: true,
  },
  {
    name: "kimi-k2",
    open: "<|tool_calls_section_begin|>",
    close: /<\|tool_calls?_(?:section_)?end\|>/,
    head: pattern`<\|tool_call_begin\|>\s*${TAG_NAME}\s*<\|tool_call_argument_begin\|>`,
    distinctHead: true,
  },
  { name: "mistral-call-id", open: "[TOOL_CALLS]", head: pattern`${NAME}\[CALL_ID\]\w{1,64}(?:\[ARGS\])?` },
  { name: "mistral-args", open: "[TOOL_CALLS]", head: pattern`${NAME}(?::\d+)?(?: ?\[ARGS\]|(?=\s*\{\s*["'}]))` },

  // Gemma's notation.
  { name: "gemma4", open: "<|tool_call>", close: "<tool_call|>", head: GEMMA_CALL, values: "gemma" },
  {
    name: "functiongemma",
    open: "<start_function_call>",
    close: "<end_function_call>",
    head: GEMMA_CALL,
    values: "gemma",
  },
  { name: "gemma4", open: "<|tool_call>", head: pattern`${NAME}(?=\{(?!\s*"))`, values: "gemma" },

  // Python calls.
  { name: "pythonic", open: "<|python_start|>", close: "<|python_end|>", head: PYTHON_CALL, values: "python" },
  { name: "llama-python-tag", open: "<|python_tag|>", head: PYTHON_CALL, values: "python" },
  { name: "lfm2", open: "<|tool_call_start|>", close: "<|tool_call_end|>", head: PYTHON_CALL, values: "python" },
  { name: "gemma-tool-code", open: /```tool_(?:code|calls?)(?=\s)/, head: PYTHON_CALL, values: "python" },
  { name: "olmo3", open: "<function_calls>", close: "</function_calls>", head: PYTHON_CALL, values: "python" },

  { name: "tool-element", head: pattern`<${NAME}>(?=\s*<)`, values: { prefix: "" } },
];
