// Writes calls, given as [name, arguments], the way each model family does.

const json = JSON.stringify;
const isObject = (value) => typeof value === "object" && value !== null;
const each = (calls, write, between = "") => calls.map(([name, args], index) => write(name, args, index)).join(between);
const pairs = (args, write, between = "") => each(Object.entries(args), write, between);

/** JSON or Python, with strings written by `quote`. */
function literal(value, quote, words = ["true", "false", "null"]) {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, quote, words)).join(", ")}]`;
  if (isObject(value)) return `{${pairs(value, (key, item) => `${json(key)}: ${literal(item, quote, words)}`, ", ")}}`;
  return words[[true, false, null].indexOf(value)] ?? json(value);
}

const PYTHON = ["True", "False", "None"];
const raw = (value) => (typeof value === "string" ? value : json(value));
const pythonRaw = (value) => (typeof value === "string" ? value : literal(value, json, PYTHON));

/** The formats whose strings are quoted and escaped, by `quote`. */
export function quotedFormats(quote = json) {
  const value = (args) => literal(args, quote);
  const envelope = (name, args, [nameKey, argumentsKey] = ["name", "arguments"]) =>
    `{"${nameKey}": "${name}", "${argumentsKey}": ${value(args)}}`;
  const list = (calls, keys) => `[${each(calls, (name, args) => envelope(name, args, keys), ", ")}]`;
  const llama = (calls) => each(calls, (name, args) => envelope(name, args, ["name", "parameters"]), "; ");
  const python = (calls, between, words = PYTHON) =>
    each(
      calls,
      (name, args) =>
        `${name}(${pairs(args, (key, item) => `${key}=${literal(item, (text) => quote(text, "python"), words)}`, ", ")})`,
      between,
    );
  const deepseek = (calls, write) =>
    `<｜tool▁calls▁begin｜>${each(calls, (name, args) => `<｜tool▁call▁begin｜>${write(name, value(args))}<｜tool▁call▁end｜>`)}<｜tool▁calls▁end｜>`;
  const cohere = ["tool_name", "parameters"];
  return {
    hermes: (calls) => each(calls, (name, args) => `<tool_call>\n${envelope(name, args)}\n</tool_call>`, "\n"),
    "mistral-array": (calls) => `[TOOL_CALLS]${list(calls)}`,
    "mistral-call-id": (calls) =>
      each(calls, (name, args) => `[TOOL_CALLS]${name}[CALL_ID]a1B2c3D4e[ARGS]${value(args)}`),
    "mistral-args": (calls) => each(calls, (name, args) => `[TOOL_CALLS]${name}[ARGS]${value(args)}`),
    "mistral-closed": (calls) => `[TOOL_CALLS] ${list(calls)} [/TOOL_CALLS]`,
    functools: (calls) => ` functools${list(calls)}`,
    "phi4-tool-call": (calls) => `<|tool_call|>${list(calls)}<|/tool_call|>`,
    granite3: (calls) => `<|tool_call|>${list(calls)}`,
    "llama-json": llama,
    "llama-python-tag": (calls) => `<|python_tag|>${llama(calls)}`,
    "llama-function-tag": (calls) => each(calls, (name, args) => `<function=${name}>${value(args)}</function>`),
    "deepseek-v3": (calls) =>
      deepseek(calls, (name, args) => `function<｜tool▁sep｜>${name}\n\`\`\`json\n${args}\n\`\`\``),
    "deepseek-v31": (calls) => deepseek(calls, (name, args) => `${name}<｜tool▁sep｜>${args}`),
    harmony: (calls) =>
      each(
        calls,
        (name, args) => `<|channel|>commentary to=functions.${name} <|constrain|>json<|message|>${value(args)}`,
        "<|call|><|start|>assistant",
      ),
    "kimi-k2": (calls) =>
      `<|tool_calls_section_begin|>${each(calls, (name, args, index) => `<|tool_call_begin|>functions.${name}:${index}<|tool_call_argument_begin|>${value(args)}<|tool_call_end|>`)}<|tool_calls_section_end|>`,
    "command-r": (calls) => `<|START_ACTION|>${list(calls, cohere)}<|END_ACTION|>`,
    "command-r-action": (calls) => `Action:\n\`\`\`json\n${list(calls, cohere)}\`\`\``,
    "tool-calls-tag": (calls) =>
      `<tool_calls>\n${each(calls, (name, args) => envelope(name, args), "\n")}\n</tool_calls>`,
    apertus: (calls) =>
      `<|tools_prefix|>[${each(calls, (name, args) => `{"${name}": ${value(args)}}`, ", ")}]<|tools_suffix|>`,
    "bare-json": (calls) => `\`\`\`json\n${list(calls)}\n\`\`\``,
    pythonic: (calls) => `[${python(calls, ", ")}]`,
    lfm2: (calls) => `<|tool_call_start|>[${python(calls, ", ")}]<|tool_call_end|>`,
    "gemma-tool-code": (calls) => `\`\`\`tool_code\n${python(calls, "\n")}\n\`\`\``,
    olmo3: (calls) => `<function_calls>${python(calls, "\n", ["true", "false", "null"])}</function_calls>`,
  };
}

function gemma(value, delimiter) {
  if (typeof value === "string") return delimiter + value + delimiter;
  if (Array.isArray(value)) return `[${value.map((item) => gemma(item, delimiter))}]`;
  return isObject(value) ? `{${pairs(value, (key, item) => `${key}:${gemma(item, delimiter)}`, ",")}}` : json(value);
}

const M3 = "]<]minimax[>[";
function elements(value) {
  if (!isObject(value)) return raw(value);
  return pairs(value, (key, item) => {
    const tag = Array.isArray(value) ? "item" : key;
    return `${M3}<${tag}>${elements(item)}${M3}</${tag}>`;
  });
}

const functionTags = (wrapper, frame) => (calls) =>
  each(
    calls,
    (name, args) => {
      const parameters = pairs(
        args,
        (key, value) => `<parameter=${key}>${frame}${pythonRaw(value)}${frame}</parameter>\n`,
      );
      return `<${wrapper}>\n<function=${name}>\n${parameters}</function>\n</${wrapper}>`;
    },
    "\n",
  );

const invokeTags =
  (wrapper, space, attribute = () => "") =>
  (calls) => {
    const parameter = (key, value) =>
      `<${space}parameter name="${key}"${attribute(value)}>${raw(value)}</${space}parameter>\n`;
    return `<${wrapper}>\n${each(calls, (name, args) => `<${space}invoke name="${name}">\n${pairs(args, parameter)}</${space}invoke>\n`)}</${wrapper}>`;
  };

const k3 = (tag, attributes, body) => `<|open|>${tag}${attributes}<|sep|>${body}<|close|>${tag}<|sep|>`;
const cdata = (value) =>
  typeof value === "string" && /[<&\n]/.test(value) ? `<![CDATA[${value}]]>` : pythonRaw(value);

/** The formats whose strings are raw. */
export const RAW_FORMATS = {
  "qwen-xml": functionTags("tool_call", "\n"),
  "seed-xml": functionTags("seed:tool_call", ""),
  glm: (calls) =>
    each(
      calls,
      (name, args) =>
        `<tool_call>${name}${pairs(args, (key, value) => `<arg_key>${key}</arg_key><arg_value>${raw(value)}</arg_value>`)}</tool_call>`,
    ),
  "minimax-m2": invokeTags("minimax:tool_call", ""),
  "minimax-m3": (calls) =>
    `${M3}<tool_call>\n${each(calls, (name, args) => `${M3}<invoke name="${name}">${elements(args)}${M3}</invoke>\n`)}${M3}</tool_call>`,
  dsml: invokeTags("｜DSML｜tool_calls", "｜DSML｜", (value) => ` string="${typeof value === "string"}"`),
  "kimi-k3": (calls) => {
    const argument = (key, value) => k3("argument", ` key="${key}" type="${typeof value}"`, raw(value));
    return k3(
      "tools",
      "",
      each(calls, (name, args, index) => k3("call", ` tool="${name}" index="${index + 1}"`, pairs(args, argument))),
    );
  },
  "muse-atem": (calls) =>
    each(
      calls,
      (name, args) => ` to=${name}<|message|>${invokeTags("atem:function_calls", "atem:")([[name, args]])}`,
      "<|eom|><|start|>assistant",
    ),
  minicpm5: (calls) =>
    each(
      calls,
      (name, args) =>
        `<function name="${name}">${pairs(args, (key, value) => `<param name="${key}">${cdata(value)}</param>`)}</function>`,
      "\n",
    ),
  gemma4: (calls) => each(calls, (name, args) => `<|tool_call>call:${name}${gemma(args, '<|"|>')}<tool_call|>`),
  functiongemma: (calls) =>
    each(calls, (name, args) => `<start_function_call>call:${name}${gemma(args, "<escape>")}<end_function_call>`),
};

export const strippedGemma = (calls) => each(calls, (name, args) => `call:${name}${gemma(args, "")}`);

export const FORMATS = { ...quotedFormats(), ...RAW_FORMATS };

/** Ways in which models fail to escape a string. */
export const STRING_DAMAGE = {
  "unescaped quotes": (text) => json(text).replace(/\\./g, (pair) => (pair === '\\"' ? '"' : pair)),
  "raw line breaks": (text) => json(text).replace(/\\./g, (pair) => ({ "\\n": "\n", "\\t": "\t" })[pair] ?? pair),
  "nothing escaped": (text) => (text.includes("\n") ? `"${text}"` : json(text)),
  backticks: (text) => (text.includes("\n") ? `\`${text}\`` : json(text)),
  // In Python, a long string with backslashes is no damage: it is valid, and means something else.
  "triple quotes": (text, python) =>
    text.includes("\n") && !(python && text.includes("\\")) ? `"""${text}"""` : json(text),
  "single quotes": (text) =>
    `'${json(text)
      .slice(1, -1)
      .replace(/\\./g, (pair) => (pair === '\\"' ? '"' : pair))}'`,
};
