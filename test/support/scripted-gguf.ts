import { writeFile } from "node:fs/promises";
import { serializeGgufMetadata, GGUFValueType as Type } from "@huggingface/gguf";

interface ScriptedReply {
  /** One token, or one for each fragment. None may occur twice in a reply, or be the prompt's last token. */
  say: string | (string | Uint8Array)[];
  /** Text that, anywhere in the prompt, calls for this reply. Of several that apply, the last in the script wins. */
  when?: string;
  /** Starts again in place of ending. */
  endless?: boolean;
}

export interface Script {
  /** The first has no `when`. */
  replies: (string | ScriptedReply)[];
  /** Jinja; by default ChatML with Hermes-style tools. */
  template?: string;
  contextSize?: number;
  /** More GGUF keys, such as `general.sampling.temp`. */
  metadata?: Metadata;
}

export type Metadata = Record<string, string | number | boolean | string[] | number[]>;
export type Tensors = Record<string, { shape: number[]; data: Float32Array }>;

export const PLAIN_TEMPLATE = `{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content }}<|im_end|>
{% endfor %}<|im_start|>assistant
{{ '' }}`;

const TOOL_TEMPLATE = `{% if tools %}<|im_start|>system
Tools: {{ tools | tojson }}<|im_end|>
{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}
{% if m.role == "tool" %}<tool_response>{{ m.content }}</tool_response>{% else %}{{ m.content }}{% endif %}
{% for c in m.tool_calls or [] %}<tool_call>
{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}<|im_start|>assistant
{{ '' }}`;

const [NORMAL, CONTROL, USER_DEFINED] = [1, 3, 4];
const CONTROL_SHAPE = /<[|｜][^\s<>'{}+]+>|<\w+\|>|\[\/?[A-Z_]{4,}\]|<(?:start|end)_of_turn>/g;
const ADDED_SHAPE = /<\/?(?:think|tool_call|tool_response)>/g;
const HEAD_SIZE = 64;

let unprintable = 256;
const BYTE_TOKENS = Array.from({ length: 256 }, (_, byte) =>
  String.fromCharCode(byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173 ? unprintable++ : byte),
);

/** A byte-level vocabulary with the template's markers, to which a script adds its own tokens. */
export function vocabularyFor(template: string) {
  const types = new Map(BYTE_TOKENS.map((token) => [token, NORMAL]));
  types.set("ĀĀ", NORMAL);
  for (const token of ["<s>", "<|im_start|>", "<|im_end|>", ...(template.match(CONTROL_SHAPE) ?? [])])
    types.set(token, CONTROL);
  for (const token of template.match(ADDED_SHAPE) ?? []) types.set(token, USER_DEFINED);
  const idOf = (token: string) => [...types.keys()].indexOf(token);

  return {
    types,
    idOf,
    /** No merge leads to a normal token, so it never turns up in a prompt; a user-defined one does. */
    add(fragment: string | Uint8Array, type = NORMAL) {
      const text = String(fragment);
      const isVerbatim = type !== NORMAL || (types.get(text) ?? NORMAL) !== NORMAL;
      const token = isVerbatim ? text : Array.from(Buffer.from(fragment), (byte) => BYTE_TOKENS[byte]).join("");
      if (!types.has(token) || type !== NORMAL) types.set(token, types.get(token) === CONTROL ? CONTROL : type);
      return idOf(token);
    },
    metadata: (): Metadata => ({
      "tokenizer.ggml.model": "gpt2",
      "tokenizer.ggml.pre": "qwen2",
      "tokenizer.ggml.tokens": [...types.keys()],
      "tokenizer.ggml.token_type": [...types.values()],
      "tokenizer.ggml.merges": ["Ā Ā"],
      "tokenizer.ggml.bos_token_id": idOf("<s>"),
      "tokenizer.ggml.eos_token_id": idOf("<|im_end|>"),
      "tokenizer.ggml.add_bos_token": false,
      "tokenizer.chat_template": template,
    }),
  };
}

/**
 * Writes a tiny real model that recites a script on any runtime, and returns its path.
 *
 * Each scripted token has a dimension of its own, and all others share dimension 0. The output matrix maps each token
 * to the next. One attention head finds the strongest cue in the prompt and raises that reply's flag, which settles
 * how to start and where replies that share a fragment part.
 */
export async function writeScriptedGguf(path: string, script: Script): Promise<string> {
  const { template = TOOL_TEMPLATE, contextSize = 32_768 } = script;
  const vocabulary = vocabularyFor(template);
  const given = script.replies.map((reply) => (typeof reply === "string" ? { say: reply } : reply));
  const cues = given.map(({ when }) => (when === undefined ? undefined : vocabulary.add(when, USER_DEFINED)));
  const chains = given.map(({ say }) =>
    [say]
      .flat()
      .filter(Boolean)
      .map((fragment) => vocabulary.add(fragment)),
  );
  if (chains.some((chain) => new Set(chain).size < chain.length)) throw new Error("A reply repeats a fragment.");

  const scripted = [...new Set([...cues, ...chains.flat()].filter((id) => id !== undefined))];
  const dimensionOf = (id?: number) => (id === undefined ? 0 : scripted.indexOf(id) + 1);
  const flagOf = (reply: number) => scripted.length + 1 + reply;
  const width = Math.ceil(flagOf(given.length) / HEAD_SIZE) * HEAD_SIZE;
  const size = vocabulary.types.size;

  const tensors: Tensors = {};
  const tensor = (name: string, ...shape: number[]) => {
    tensors[name] = { shape, data: new Float32Array(shape.reduce((a, b) => a * b)) };
    return tensors[name].data;
  };
  const embedding = tensor("token_embd.weight", width, size);
  const output = tensor("output.weight", width, size);
  for (const name of ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]) tensor(`${name}.weight`, width).fill(1);
  for (const name of ["attn_q", "ffn_gate", "ffn_up", "ffn_down"]) tensor(`blk.0.${name}.weight`, width, width);
  const [key, value, mix] = ["k", "v", "output"].map((name) => tensor(`blk.0.attn_${name}.weight`, width, width));
  const [query] = ["q", "k", "v"].map((name) => tensor(`blk.0.attn_${name}.bias`, width));

  for (let id = 0; id < size; id++) embedding[id * width + dimensionOf(id)] = 1;
  // Rotary encoding leaves this dimension all but still, so that distance does not weaken a cue.
  const still = HEAD_SIZE / 2 - 1;
  query[still] = 16;
  const end = vocabulary.idOf("<|im_end|>");
  for (const [reply, chain] of chains.entries()) {
    const cue = dimensionOf(cues[reply]);
    key[still * width + cue] = (16 * (reply + 1)) / Math.sqrt(width);
    value[reply * width + cue] = 1 / Math.sqrt(width);
    mix[flagOf(reply) * width + reply] = 1;

    const path = [...chain, given[reply].endless ? chain[0] : end];
    for (const start of [undefined, ...cues]) output[path[0] * width + dimensionOf(start)] = 30;
    for (const [index, id] of path.entries()) {
      if (index > 0) output[id * width + dimensionOf(path[index - 1])] = 30;
      output[id * width + flagOf(reply)] = id === end ? 5 : 10;
    }
  }

  const metadata = {
    "general.architecture": "qwen2",
    "general.file_type": 0,
    "qwen2.context_length": contextSize,
    "qwen2.embedding_length": width,
    "qwen2.feed_forward_length": width,
    "qwen2.block_count": 1,
    "qwen2.attention.head_count": width / HEAD_SIZE,
    "qwen2.attention.head_count_kv": width / HEAD_SIZE,
    "qwen2.attention.layer_norm_rms_epsilon": 1e-6,
    "qwen2.rope.freq_base": 1e9 + 0.5,
    ...vocabulary.metadata(),
    ...script.metadata,
  };
  return writeGguf(path, metadata, tensors);
}

function typed(value: Metadata[string]) {
  if (Array.isArray(value))
    return { value, type: Type.ARRAY, subType: typeof value[0] === "string" ? Type.STRING : Type.INT32 };
  if (typeof value === "number") return { value, type: Number.isInteger(value) ? Type.UINT32 : Type.FLOAT32 };
  return { value, type: typeof value === "string" ? Type.STRING : Type.BOOL };
}

/** Writes 32-bit tensors. A whole number in the metadata is stored as an integer, and any other as a float. */
export async function writeGguf(path: string, metadata: Metadata, tensors: Tensors): Promise<string> {
  const fields = {
    version: { value: 3, type: Type.UINT32 },
    tensor_count: { value: BigInt(Object.keys(tensors).length), type: Type.UINT64 },
    kv_count: { value: BigInt(Object.keys(metadata).length), type: Type.UINT64 },
    ...Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key, typed(value)])),
  };
  const u32 = (n: number) => Buffer.from(Uint32Array.of(n).buffer);
  const u64 = (n: number) => Buffer.from(BigUint64Array.of(BigInt(n)).buffer);
  const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / 32) * 32);

  const header = [serializeGgufMetadata(fields, { alignment: 1 })];
  const bodies: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, data }] of Object.entries(tensors)) {
    header.push(u64(name.length), Buffer.from(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    const body = padded(Buffer.from(data.buffer));
    bodies.push(body);
    offset += body.length;
  }
  await writeFile(path, [padded(Buffer.concat(header)), ...bodies]);
  return path;
}
