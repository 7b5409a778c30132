import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const WIDTH = 64;
const INNER = 96;
const VOCABULARY = 288;
const KEY_ROWS = 32;

export const CONFIG = {
  architectures: ["LlamaForCausalLM"],
  vocab_size: VOCABULARY,
  hidden_size: WIDTH,
  intermediate_size: INNER,
  num_hidden_layers: 1,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  max_position_embeddings: 512,
  rms_norm_eps: 1e-5,
  tie_word_embeddings: true,
};

/** Byte-level BPE writes each byte as a visible character. */
function byteTokens() {
  let spare = 256;
  const visible = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(visible(byte) ? byte : spare++));
}

export const TOKENIZER = {
  added_tokens: [
    { id: 258, content: "<|im_start|>", special: true },
    { id: 259, content: "<|im_end|>", special: false },
    { id: 260, content: "<tool_call>", special: false },
  ],
  normalizer: null,
  pre_tokenizer: {
    type: "Sequence",
    pretokenizers: [
      { type: "Digits", individual_digits: true },
      { type: "ByteLevel", add_prefix_space: false, use_regex: true },
    ],
  },
  post_processor: null,
  decoder: { type: "ByteLevel" },
  model: {
    type: "BPE",
    vocab: Object.fromEntries([...byteTokens(), "hi", "12"].map((token, id) => [token, id])),
    merges: [
      ["h", "i"],
      ["1", "2"],
    ],
  },
};

export const SHAPES = {
  "model.embed_tokens.weight": [VOCABULARY, WIDTH],
  "model.layers.0.input_layernorm.weight": [WIDTH],
  "model.layers.0.self_attn.q_proj.weight": [WIDTH, WIDTH],
  "model.layers.0.self_attn.k_proj.weight": [KEY_ROWS, WIDTH],
  "model.layers.0.self_attn.v_proj.weight": [KEY_ROWS, WIDTH],
  "model.layers.0.self_attn.o_proj.weight": [WIDTH, WIDTH],
  "model.layers.0.post_attention_layernorm.weight": [WIDTH],
  "model.layers.0.mlp.gate_proj.weight": [INNER, WIDTH],
  "model.layers.0.mlp.up_proj.weight": [INNER, WIDTH],
  "model.layers.0.mlp.down_proj.weight": [WIDTH, INNER],
  "model.norm.weight": [WIDTH],
};

/** Scattered values that every number type holds exactly. */
export function weight(index: number) {
  return (((index * 7919) % 251) - 125) / 256;
}

export function safetensors(shapes, { dtype = "BF16", valueAt = weight } = {}) {
  const header = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = Object.entries<number[]>(shapes).map(([name, shape]) => {
    const values = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, index) => valueAt(index));
    const upperHalves = Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16);
    const { buffer } = { F32: values, F16: Float16Array.from(values) }[dtype] ?? upperHalves;
    header[name] = { dtype, shape, data_offsets: [offset, offset + buffer.byteLength] };
    offset += buffer.byteLength;
    return new Uint8Array(buffer);
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

/** The files of a one-layer Llama with grouped queries. An override of `undefined` leaves a file out. */
export function tinyModel(overrides = {}): Record<string, Buffer> {
  const files = {
    "config.json": CONFIG,
    "tokenizer.json": TOKENIZER,
    "tokenizer_config.json": { eos_token: { content: "<|im_end|>" }, chat_template: "{{ tools }}{{ messages }}" },
    "generation_config.json": { temperature: 0.5, top_k: 40 },
    "model.safetensors": safetensors(SHAPES),
    ...overrides,
  };
  const bytes = (content) => (Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content)));
  return Object.fromEntries(
    Object.entries(files).flatMap(([name, content]) => (content ? [[name, bytes(content)]] : [])),
  );
}

export function writeFiles(folder: string, files: Record<string, Buffer>) {
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
}
